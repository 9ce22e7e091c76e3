"""Counts the false matches among pairs that share nothing.

    python benches/false_matches.py WORK SCENE... [--pairs 10000] [--seed 1]

Each SCENE is a folder of photos of one place. WORK is a new folder for the crops and the results.
"""

import argparse
import csv
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

LONG_SIDE = 1280
"""Photos are reduced to this before they are cut into tiles."""
TILES = 2
"""A photo is cut into this many tiles each way, with a gap between them."""
WORDS = ["the", "of", "and", "photo", "match", "light", "window", "street", "north", "plane", "two", "every", "stone"]
SHARES = {"one photo": 0.2, "one font": 0.07, "skies": 0.07, "different scenes": 1.0}
"""The share of the pairs that is of each kind. The last kind fills up the rest."""


@dataclass(frozen=True)
class Picture:
    path: Path
    scene: str
    source: str


def tiles(photo: MatLike) -> Iterator[MatLike]:
    zoom = min(1.0, LONG_SIDE / max(photo.shape[:2]))
    photo = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    height, width = (side // TILES for side in photo.shape[:2])
    for row, column in np.ndindex(TILES, TILES):
        yield photo[row * height + 4 : (row + 1) * height - 4, column * width + 4 : (column + 1) * width - 4]


def page(random: np.random.Generator) -> MatLike:
    image = np.full((400, 560), 240, np.uint8)
    for baseline in range(30, 390, 26):
        line = " ".join(random.choice(WORDS, 10))
        cv2.putText(image, line, (15, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (30,), 1, cv2.LINE_AA)
    return image


def under_sky(ground: MatLike, random: np.random.Generator) -> MatLike:
    """The ground below a clear sky, which is darker toward the corners."""
    y, x = np.mgrid[-1:0:300j, -1 : 1 : ground.shape[1] * 1j]
    sky = random.uniform(170, 220) + random.uniform(10, 40) * y + random.uniform(-8, 8) * x - 12 * (x**2 + y**2)
    return np.vstack([(sky + random.normal(0, 1, sky.shape)).astype(np.uint8), ground[:150]])


def render(scenes: list[Path], work: Path, random: np.random.Generator) -> list[Picture]:
    pictures: list[Picture] = []

    def save(image: MatLike, scene: str, source: str) -> None:
        pictures.append(Picture(work / f"{len(pictures)}.jpg", scene, source))
        cv2.imwrite(str(pictures[-1].path), image, [cv2.IMWRITE_JPEG_QUALITY, 90])

    for scene in scenes:
        paths = [path for path in sorted(scene.iterdir()) if path.suffix.lower() in {".jpg", ".png", ".ppm"}]
        for path in paths:
            photo = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            if photo is None:
                raise SystemExit(f"{path}: cannot be read")
            for tile in tiles(photo):
                save(tile, str(scene), str(path))
            if path == paths[0]:
                save(under_sky(list(tiles(photo))[-1], random), str(scene), "sky")
    for number in range(60):
        save(page(random), f"page {number}", "font")
    return pictures


def kind_of(a: Picture, b: Picture) -> str | None:
    """None for a pair that may truly share something."""
    if a.source == b.source:
        return {"sky": "skies", "font": "one font"}.get(a.source, "one photo")
    return "different scenes" if a.scene != b.scene else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tiepoint", default="target/release/tiepoint")
    arguments = parser.parse_args()
    work, random = arguments.work, np.random.default_rng(arguments.seed)
    work.mkdir()

    everything = list(combinations(render(arguments.scenes, work, random), 2))
    kinds: dict[tuple[str, str], str] = {}
    for kind, share in SHARES.items():
        candidates = [(a.path.name, b.path.name) for a, b in everything if kind_of(a, b) == kind]
        count = min(round(share * arguments.pairs), arguments.pairs - len(kinds))
        kinds |= {candidates[index]: kind for index in random.permutation(len(candidates))[:count]}
    (work / "pairs.txt").write_text("".join(f"{a} {b}\n" for a, b in kinds))

    command = [arguments.tiepoint, "batch", "--pairs", work / "pairs.txt", "--out", work / "out", "--overlays"]
    if subprocess.run(command, check=False).returncode > 1:
        raise SystemExit("tiepoint batch failed")
    with (work / "out" / "summary.csv").open(encoding="utf-8-sig") as summary:
        matched = Counter(kinds[row["a"], row["b"]] for row in csv.DictReader(summary) if row["status"] == "match")
    for kind, count in Counter(kinds.values()).items():
        print(f"{kind}: {matched[kind]} of {count} matched")


if __name__ == "__main__":
    main()
