"""Generates typescript pages, photographs and scanned PDF files. All texts are model-written."""

import io
import re
import struct
import textwrap
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

requires_ocr = pytest.mark.skipif(not find_spec("rapidocr"), reason="rapidocr is not installed")


def make_fake_scan(number, page_count=1):
    """Return a TIFF file on whose pages `fake_ocr` reads "barge<number> leaf<page index>"."""
    return encode_images([Image.new("RGB", (30, 40), (number, index, 0)) for index in range(page_count)], "TIFF")


def load_font(size):
    try:
        return ImageFont.truetype("DejaVuSansMono.ttf", size)
    except OSError:
        return ImageFont.load_default(size)


def make_typescript(text, size=(900, 300), font_size=28, angle=0.0, noise=0, seed=0, font=None):
    """Return a greyscale page with `text`, rotated by `angle` degrees, with Gaussian `noise` and specks."""
    random, font = np.random.default_rng(seed), font or load_font(font_size)
    page = Image.new("L", size, 235)
    draw, margin, advance = ImageDraw.Draw(page), size[0] // 10, font.getlength("m")
    column_count = int((size[0] - 2 * margin) / advance)
    lines = [line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, column_count) or [""]]
    for row, line in enumerate(lines):
        for column, character in enumerate(line):  # a typewriter's strokes differ in position and darkness
            x, y = np.array([margin + column * advance, size[1] // 12 + row * font_size * 1.5])
            dx, dy = random.normal(0, font_size / 60, 2) if noise else (0, 0)
            draw.text((x + dx, y + dy), character, int(random.integers(20, 100)) if noise else 20, font)
    page = page.rotate(angle, Image.Resampling.BICUBIC, fillcolor=235)
    if not noise:
        return page
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(font_size / 40))) + random.normal(0, noise, size[::-1])
    pixels[random.random(size[::-1]) < 0.001] = 40
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def make_photograph(seed=0, size=(160, 120)):
    """Return a smooth random colour image without text."""
    pixels = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), np.uint8)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)


def encode_images(images, image_format, **options):
    """Return a file with one page for each of `images`."""
    stream = io.BytesIO()
    pages = {"save_all": True, "append_images": images[1:]} if len(images) > 1 else {}
    images[0].save(stream, image_format, **pages, **options)
    return stream.getvalue()


def make_xmp(title="", caption="", keywords=()):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title><rdf:Alt><rdf:li xml:lang="fr">Titre</rdf:li>
<rdf:li xml:lang="x-default">{title}</rdf:li></rdf:Alt></dc:title>
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">{caption}</rdf:li></rdf:Alt></dc:description>
<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def add_iptc(jpeg, datasets):
    """Return `jpeg` with an APP13 segment that holds `datasets`: (number in record 2, bytes) pairs."""
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in datasets)
    segment = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block + b"\0" * (len(block) % 2)
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]


def measure_word_recall(expected, actual):
    """Return the fraction of the words of `expected` that `actual` has, with the same case and accents."""
    expected_words, actual_words = (Counter(re.findall(r"\w+", text)) for text in (expected, actual))
    return (expected_words & actual_words).total() / expected_words.total()
