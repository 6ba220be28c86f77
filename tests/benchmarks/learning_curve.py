"""Renders the learning curves of the review benchmark as SVG."""

from math import ceil, floor

WIDTH, HEIGHT, LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 400, 320, 52, 40, 325, 225
BLUE, GREY = "#1d7194", "#7a838c"


def render_svg(curves):
    """Return the SVG. `curves` maps a corpus name to two {example count: P@1} curves: active learning and random."""
    panels = "\n".join(
        f'<g transform="translate({index * WIDTH},0)">\n{render_panel(name, *corpus_curves)}\n</g>'
        for index, (name, corpus_curves) in enumerate(curves.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(curves)}" height="{HEIGHT}" '
        f'font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="white"/>\n{panels}\n</svg>\n'
    )


def render_panel(name, review, random):
    review, random = (
        {count: value for count, value in points_by_count.items() if count} for points_by_count in (review, random)
    )
    values, max_count = [*review.values(), *random.values()], max(random)
    low, high = floor(min(values) * 20), ceil(max(values) * 20)

    def scale_x(count):
        return round(LEFT + PLOT_WIDTH * count / max_count, 1)

    def scale_y(value):
        return round(TOP + PLOT_HEIGHT * (high - 20 * value) / (high - low), 1)

    bottom, right = TOP + PLOT_HEIGHT, LEFT + PLOT_WIDTH
    parts = [render_text(LEFT, 22, f"{name}: the first suggestion is right", "start", 'font-weight="bold"')]
    for step in range(low, high + 1):
        parts.append(f'<path d="M{LEFT} {scale_y(step / 20)}H{right}" stroke="#e3e5e7"/>')
        parts.append(render_text(LEFT - 8, scale_y(step / 20) + 4, f"{step * 5}%", "end"))
    parts += [render_text(scale_x(count), bottom + 18, count) for count in range(0, max_count + 1, 100)]
    parts.append(render_text(scale_x(max_count / 2), bottom + 40, "documents sorted"))
    parts.append(f'<path d="M{LEFT} {scale_y(random[max_count])}H{right}" stroke="{GREY}" stroke-dasharray="4 4"/>')
    for row, (curve, colour, title) in enumerate(
        ((review, BLUE, "in the review's order"), (random, GREY, "at random"))
    ):
        points = " ".join(f"{scale_x(count)},{scale_y(value)}" for count, value in curve.items())
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [
            f'<circle cx="{scale_x(count)}" cy="{scale_y(value)}" r="3" fill="{colour}"/>'
            for count, value in curve.items()
        ]
        parts.append(render_text(right, bottom - 26 + 17 * row, title, "end", f'fill="{colour}" font-weight="bold"'))
    return "\n".join(parts)


def render_text(x, y, content, anchor="middle", style=""):
    return f'<text x="{x}" y="{round(y, 1)}" text-anchor="{anchor}" {style}>{content}</text>'
