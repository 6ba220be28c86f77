"""Draws the scans and pictures of the sample collection: python -m tests.support.make_sample_images"""

from PIL import Image, ImageDraw, ImageFilter, ImageOps
from tests.support.scan_files import add_iptc, encode_images, make_typescript, make_xmp

from pressmark_resources import SAMPLE_ACCESSION

SCANS = {
    "letter-1934.png": [
        "Complaint about the lock gates\n\nSir, the lower gates of the canal lock leak so badly that our barges wait "
        "an hour for water. The towpath by the wharf also wants repair."
    ],
    "minutes-1921.tif": [
        "Meeting of the school managers\n\nThe headmistress reported that the infants' "
        "classroom is too cold for lessons.",
        "Resolved: to buy a stove and forty desks before the inspector examines the pupils.",
    ],
    "notice-1941.pdf": [
        "Air raid precautions\n\nWardens will inspect the blackout every night. When the siren sounds, take your gas "
        "mask and go to the nearest shelter."
    ],
}


def draw_boat(draw):
    draw.rectangle((0, 400, 960, 640), 110)
    draw.polygon([(260, 410), (720, 400), (660, 490), (310, 490)], 35)
    draw.polygon([(470, 90), (470, 385), (280, 385)], 75)
    draw.polygon([(490, 130), (690, 380), (490, 380)], 245)
    draw.line((480, 70, 480, 410), 20, 8)


def draw_viaduct(draw):
    draw.rectangle((0, 220, 960, 640), 85)
    for left in range(30, 960, 185):
        draw.rounded_rectangle((left, 280, left + 140, 720), 70, 205)
    draw.rectangle((0, 560, 960, 640), 125)
    for left in (250, 400, 550):
        draw.rectangle((left, 160, left + 135, 218), 30)
    draw.ellipse((520, 60, 680, 135), 250)


def draw_church(draw):
    draw.rectangle((0, 520, 960, 640), 120)
    draw.polygon([(250, 530), (250, 250), (320, 50), (390, 250), (390, 330), (700, 330), (760, 410), (760, 530)], 75)
    for left in (300, 450, 550, 650):
        draw.polygon([(left, 490), (left, 430), (left + 20, 400), (left + 40, 430), (left + 40, 490)], 190)


def draw_mill(draw):
    draw.rectangle((0, 540, 960, 640), 115)
    draw.rectangle((140, 250, 690, 545), 80)
    draw.polygon([(740, 545), (755, 70), (790, 70), (805, 545)], 55)
    draw.ellipse((770, 15, 950, 70), 150)
    for top in range(280, 500, 85):
        for left in range(170, 660, 75):
            draw.rectangle((left, top, left + 40, top + 50), 180)


def make_picture(draw_scene, **options):
    """Return a sepia JPEG file of the scene that `draw_scene` draws."""
    image = Image.linear_gradient("L").resize((960, 640)).point(lambda value: 185 + value // 4)
    draw_scene(ImageDraw.Draw(image))
    image = ImageOps.colorize(image.filter(ImageFilter.GaussianBlur(2)).reduce(2), "#1e1408", "#fbf1dc", "#94764e")
    return encode_images([image], "JPEG", comment="model-written and model-labelled", **options)


def main():
    boat_xmp = make_xmp("The drifter Good Intent", "A herring boat sails out to the fishing grounds with her nets.")
    viaduct_iptc = [(5, b"Goods train on the viaduct"), (120, b"An engine and wagons cross the railway viaduct.")]
    files = {
        "picture-01.jpg": make_picture(draw_boat, xmp=boat_xmp),
        "picture-02.jpg": add_iptc(make_picture(draw_viaduct), viaduct_iptc),
        "picture-03.jpg": make_picture(draw_church),
        "picture-04.jpg": make_picture(draw_mill),
    }
    for name, texts in SCANS.items():
        pages = [
            make_typescript(text, (840, 520), 26, angle=1.5).point(lambda value: 255 * (value > 150), "1")
            for text in texts
        ]
        options = {"png": {}, "tif": {"compression": "group4"}, "pdf": {"resolution": 130}}[name[-3:]]
        files[name] = encode_images(pages, Image.registered_extensions()[name[-4:]], **options)
    for name, content in files.items():
        (SAMPLE_ACCESSION / name).write_bytes(content)


if __name__ == "__main__":
    main()
