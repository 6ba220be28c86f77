"""Word recall and speed of OCR on generated A4 typescript pages at 300 dpi, skewed and noisy.

python -m tests.benchmarks.ocr [--pages N] [--font FILE]
"""

import argparse
import tempfile
import time
from pathlib import Path

from PIL import ImageFont
from tests.support.scan_files import encode_images, make_typescript, measure_word_recall

from pressmark.readers import read_documents

PAGE_SIZE = (2480, 3508)
FONT_SIZE = 50  # pixels: 12 points, or ten characters an inch
ANGLES = (2.0, -3.0, 1.0, -1.5)
TEXTS = {
    "English": """Report of the Harbour Committee, 14 March 1931

The committee met on Tuesday evening to consider the damage which the winter gales have done to the north pier. \
The engineer reported that some forty yards of the outer wall had been undermined, and that the timber staging \
beside the fish market was no longer safe for carts. He estimated the cost of repairs at 2,350 pounds, provided \
that the work could begin before the herring season.

Several members asked whether the railway company might be persuaded to contribute, since its wagons use the quay \
daily. The clerk was instructed to write to the general manager and to enclose a copy of the survey. It was further \
agreed that dredging of the inner basin, postponed twice already, should not be delayed beyond September.

A letter was read from the lifeboat crew, who complain that the slipway is obstructed by empty barrels and coils \
of rope. The harbour master replied that notices had been posted without effect. After a lengthy discussion the \
committee resolved that goods left overnight would be removed at the expense of their owners.

The accounts for the quarter were examined and approved. Dues on coal and grain have fallen slightly, while those \
on timber, slate and salt show a welcome increase. The meeting closed at nine with thanks to the chairman.""",
    "German": """Bericht über die Sitzung des Bauausschusses vom 9. Februar 1928

Der Ausschuß beriet zunächst über den Zustand der alten Brücke am Mühlgraben, deren Pfeiler durch das Hochwasser \
im Frühjahr schwer beschädigt worden sind. Nach dem Gutachten des Baumeisters müssen die Gewölbe vollständig \
erneuert werden. Die Kosten würden ungefähr 18400 Mark betragen, wenn die Steine aus dem städtischen Bruch \
geliefert werden können.

Mehrere Mitglieder äußerten Bedenken, weil für den Neubau der Schule bereits große Beträge bewilligt wurden. Der \
Bürgermeister erklärte, daß die Regierung einen Zuschuß in Aussicht gestellt habe. Schwere Fuhrwerke sollen bis \
auf weiteres über die Bahnhofstraße umgeleitet werden.

Sodann wurde ein Gesuch der Fischer verlesen, die um Überlassung eines Platzes zum Trocknen ihrer Netze bitten. \
Der Ausschuß empfiehlt, ihnen die Wiese hinter der Gerberei gegen eine mäßige jährliche Pacht zu überlassen.

Schließlich genehmigte die Versammlung die Rechnungen für Straßenbeleuchtung, Wasserleitung und Feuerwehr. Die \
nächste Sitzung findet am ersten Donnerstag im März im kleinen Saal des Rathauses statt.""",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=4, help="pages per language")
    parser.add_argument("--font", help="a monospaced font file; the default is DejaVu Sans Mono")
    arguments = parser.parse_args()
    font = ImageFont.truetype(arguments.font, FONT_SIZE) if arguments.font else None
    with tempfile.TemporaryDirectory() as directory:
        warm_up_path = Path(directory, "warm-up.png")
        make_typescript("Loads the models").save(warm_up_path)
        read_documents([warm_up_path])
        for language, text in TEXTS.items():
            paths = [Path(directory, f"{language}-{index}.jpg") for index in range(arguments.pages)]
            for index, path in enumerate(paths):
                page = make_typescript(text, PAGE_SIZE, FONT_SIZE, ANGLES[index % len(ANGLES)], 18, index, font)
                path.write_bytes(encode_images([page], "JPEG", quality=70))
            start, cpu_start = time.perf_counter(), time.process_time()
            documents = read_documents(paths).documents
            seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
            recalls = [measure_word_recall(text, document.text) for document in documents]
            print(
                f"{language}: {sum(recalls) / len(paths):.1%} of {len(text.split())} words a page "
                f"(worst page {min(recalls):.1%}), {60 * len(paths) / seconds:.1f} pages a minute, "
                f"{cpu_seconds / len(paths):.1f} CPU seconds a page"
            )


if __name__ == "__main__":
    main()
