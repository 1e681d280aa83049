"""Build the bundled models: python -m training DATA."""

import argparse
import gc
from pathlib import Path

from training.recipe import STAGES, Recipe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder with train/, sites/, pool/ and the rest"
    )
    parser.add_argument("--only", choices=STAGES, action="append", help="may be repeated")
    arguments = parser.parse_args()
    if not (arguments.data / "train").is_dir():
        parser.error(f"{arguments.data} has no folder train/")
    # With so many pages in memory, the cycle collector would take a good part of the time.
    gc.disable()
    Recipe(arguments.data).run(arguments.only or STAGES)


if __name__ == "__main__":
    main()
