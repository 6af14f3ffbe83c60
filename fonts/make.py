"""Makes the files in this folder from Debian's font packages. README.md has the command.

The fonts decide what is drawn: a character left out here is written as an escape instead.
"""

import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import cos, hypot, pi, sin
from pathlib import Path

from fontTools import subset
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

Point = tuple[float, float]
Contour = list[Point]

HERE = Path(__file__).parent

# Latin, Greek, Cyrillic, Armenian, Georgian, punctuation, mathematics, boxes and symbols.
SANS_RANGES = [(0x20, 0x58F), (0x10A0, 0x10FF), (0x1D00, 0x2BFF), (0xFFFD, 0xFFFD)]
# Circled numbers, kana, Han, Hangul and full-width forms.
CJK_RANGES = [(0x2460, 0x24E9), (0x3000, 0x9FFF), (0xAC00, 0xD7A3), (0xFF01, 0xFFE6)]
# Solid upright shapes would pass for a line break, and white on black for a badge.
RESERVED = [
    (0x220E, 0x220E),
    (0x2503, 0x2503),
    (0x2580, 0x259F),
    (0x25AE, 0x25AE),
    (0x25D6, 0x25DB),
    (0x265D, 0x265D),
    (0x2759, 0x275A),
    (0x2776, 0x277F),
    (0x278A, 0x2793),
    (0x29EB, 0x29EB),
    (0x2B06, 0x2B07),
    (0x2B0D, 0x2B0D),
]
# Blank, although Unicode files them as a symbol and as letters.
BLANK = {0x2800, 0x3164, 0xFFA0}

# The signs, at the code points that src/frame/font/draw.rs expects.
LINE_BREAK, TAB, SPACES = 0xE000, 0xE001, 0xE002


def within(code: int, ranges: Iterable[tuple[int, int]]) -> bool:
    return any(first <= code <= last for first, last in ranges)


def drawable(code: int, emoji: dict[str, str]) -> bool:
    """Whether the character is visible, stands alone and cannot be taken for one of our signs."""
    if code in (0x20, 0x3000):
        return True
    invisible = unicodedata.category(chr(code))[0] in "CMZ" or code in BLANK
    right_to_left = unicodedata.bidirectional(chr(code)) in ("R", "AL")
    return not (invisible or right_to_left or within(code, RESERVED) or chr(code) in emoji)


def read_emoji(path: Path) -> dict[str, str]:
    """Emoji and their names. A skin tone is named apart, which halves the list."""
    entry = re.compile(r"; (?:fully-qualified|component) +# (\S+) E[\d.]+ (.+)")
    names = dict(entry.findall(path.read_text(encoding="utf-8")))
    return {emoji: name for emoji, name in names.items() if len(emoji) == 1 or "skin" not in name}


def cut(path: Path, codes: Iterable[int], family: str) -> TTFont:
    """The outlines of these characters alone, under a new family name."""
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[0, 1, 2, 4, 6])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM", "vhea", "vmtx"]
    font = TTFont(path, recalcTimestamp=False)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=codes)
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = family.replace(" ", "") if record.nameID == 6 else family
    return font


def box(left: float, bottom: float, right: float, top: float) -> Contour:
    return [(left, bottom), (left, top), (right, top), (right, bottom)]


def arc(centre: Point, radii: Point, start: float, end: float) -> Contour:
    """Points along an ellipse, between two angles in degrees."""
    angles = ((start + (end - start) * step / 16) * pi / 180 for step in range(17))
    return [(centre[0] + radii[0] * cos(a), centre[1] + radii[1] * sin(a)) for a in angles]


def stroke(path: Sequence[Point], weight: float = 180) -> Contour:
    """The outline of a pen of this width drawn along the path."""
    left, right = [], []
    neighbours = pairwise(pairwise([path[0], *path, path[-1]]))
    for (before, (x, y)), (_, after) in neighbours:
        dx, dy = after[0] - before[0], after[1] - before[1]
        scale = weight / 2 / hypot(dx, dy)
        left.append((x - dy * scale, y + dx * scale))
        right.append((x + dy * scale, y - dx * scale))
    return left + right[::-1]


def redrawn() -> dict[int, tuple[int, list[Contour]]]:
    """Advance and contours, in DejaVu's 2048 units, of the signs and the glyphs that get misread."""
    return {
        LINE_BREAK: (1140, [box(400, -100, 960, 1400)]),
        TAB: (1300, [box(100, 480, 650, 700), [(650, 100), (650, 1080), (1250, 590)]]),
        SPACES: (560, [box(110, 450, 450, 850)]),
        # Thick enough to survive in a descender one pixel deep, and apart from its neighbours.
        ord("_"): (960, [box(50, -400, 910, -130)]),
        # Serifs, a tail and full height tell I, l and | apart.
        ord("I"): (
            860,
            [box(90, 0, 770, 170), box(330, 170, 530, 1323), box(90, 1323, 770, 1493)],
        ),
        # A long flag and no foot, to differ from I.
        ord("1"): (
            1200,
            [box(620, 0, 830, 1493), [(150, 900), (150, 1110), (620, 1493), (620, 1250)]],
        ),
        ord("l"): (
            660,
            [stroke([(270, 1556), *arc((510, 330), (240, 245), 180, 270), (620, 85)])],
        ),
    }


def set_glyph(font: TTFont, code: int, advance: int, contours: list[Contour]) -> None:
    pen = TTGlyphPen(None)
    for first, *rest in contours:
        pen.moveTo(first)
        for point in rest:
            pen.lineTo(point)
        pen.closePath()
    name = f"snap{code:04X}"
    font["glyf"][name] = pen.glyph()
    font["hmtx"][name] = (advance, round(min(x for contour in contours for x, _ in contour)))
    for table in font["cmap"].tables:
        table.cmap[code] = name


def read_cells(pcf: Path) -> dict[int, str]:
    """Each character's ten rows of pixels, as hexadecimal bytes."""
    bdf = subprocess.run(["pcf2bdf", pcf], check=True, capture_output=True, text=True).stdout
    glyphs = re.findall(r"ENCODING (\d+)\n.*?BITMAP\n(.*?)ENDCHAR", bdf, re.DOTALL)
    return {int(code): rows.replace("\n", "") for code, rows in glyphs}


def write_lines(name: str, lines: Iterable[str]) -> None:
    (HERE / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main(share: Path) -> None:
    emoji = read_emoji(share / "unicode/emoji/emoji-test.txt")
    write_lines("emoji.txt", (f"{sequence} {name}" for sequence, name in emoji.items()))

    def codes(ranges: list[tuple[int, int]]) -> list[int]:
        return [code for code in range(0x10000) if within(code, ranges) and drawable(code, emoji)]

    sans = cut(share / "fonts/truetype/dejavu/DejaVuSans.ttf", codes(SANS_RANGES), "Snap Sans")
    for code, (advance, contours) in redrawn().items():
        set_glyph(sans, code, advance, contours)
    sans.save(HERE / "SnapSans.ttf")

    droid = share / "fonts-droid-fallback/truetype/DroidSansFallback.ttf"
    cut(droid, codes(CJK_RANGES), "Snap CJK").save(HERE / "SnapCJK.ttf")

    cells = read_cells(share / "fonts/X11/misc/6x10.pcf.gz")
    cells = {code: cells[code] for code in codes(SANS_RANGES) if cells.get(code, "").strip("0")}
    cells[ord("0")] = "00304858684848300000"  # Slim and slashed, to differ from O.
    cells[ord("l")] = "00602020202020180000"  # With a tail, to differ from I.
    cells[ord(" ")] = "00" * 10
    cells[LINE_BREAK] = "00787878787878787800"
    cells[TAB] = "00002030F83020000000"
    cells[SPACES] = "00000000303000000000"
    write_lines("6x10.hex", (f"{code:04X}:{rows}" for code, rows in sorted(cells.items())))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
