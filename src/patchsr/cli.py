"""The `patchsr` command: arguments, errors and exit codes. It imports nothing heavy itself."""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from patchsr import __version__
from patchsr.errors import InputError, first_line
from patchsr.methods import method_names
from patchsr.progress import shown


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    """All subcommands and their options."""
    parser = argparse.ArgumentParser(
        prog="patchsr", description="Enlarge images with patch-based super-resolution."
    )
    parser.add_argument("--version", action="version", version=f"patchsr {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=f"example: patchsr {name} {example}"
        )
        sub.add_argument("-f", "--force", action="store_true", help="replace existing outputs")
        sub.add_argument(
            "--max-megapixels",
            type=_positive,
            default=100,
            metavar="N",
            help="refuse larger inputs (default: %(default)s)",
        )
        return sub

    upscale = command("upscale", "enlarge image files or folders", "photo.jpg -o big.png")
    upscale.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a file or folder")
    upscale.add_argument(
        "-o",
        "--output",
        help="a file for one input file, else a folder (default: photo_x2.jpg beside photo.jpg)",
    )
    size = upscale.add_mutually_exclusive_group()
    size.add_argument("-s", "--scale", type=float, help="1 to 8 (default: the model's, or 2)")
    size.add_argument("--width", type=int, metavar="PIXELS", help="instead of a scale")
    size.add_argument("--height", type=int, metavar="PIXELS", help="instead of a scale")
    upscale.add_argument(
        "-m", "--model", type=Path, help="a model file (default: the shipped ones)"
    )
    upscale.add_argument(
        "--assume",
        metavar="KIND",
        help="overrule the judgement of each picture: clean (which keeps grain), aliased, "
        "sharpened, noise=8 or jpeg=60",
    )
    upscale.add_argument(
        "--format", metavar="EXT", help="such as png (default: each input's own, but png for GIF)"
    )
    upscale.add_argument(
        "--quality",
        type=int,
        choices=range(1, 101),
        metavar="1-100",
        help="of JPEG, WebP, AVIF and HEIC outputs (default: 95, 90 or lossless, 85 and 75)",
    )
    upscale.add_argument("--keep-location", action="store_true", help="keep EXIF's GPS tags")

    train = command(
        "train", "train a model on a folder of sharp images", "dual photos/ -o dual.npz"
    )
    train.add_argument("method", metavar="METHOD", help=", ".join(method_names()))
    train.add_argument("folder", type=Path, metavar="FOLDER", help="high-resolution images")
    train.add_argument("-o", "--output", type=Path, required=True, help="the model file to write")
    train.add_argument("-s", "--scale", type=int, help="2, 3 or 4 (default: 2)")
    train.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    train.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="plain values, without sweeps, such as atoms=[256,256] or degradation.noise=2",
    )

    evaluate = command(
        "evaluate",
        "reduce sharp images, enlarge them again and compare with bicubic",
        "photos/ --model dual.npz",
    )
    evaluate.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a file or folder")
    evaluate.add_argument("-s", "--scale", type=int, help="2, 3 or 4 (default: the model's, or 2)")
    evaluate.add_argument(
        "-o",
        "--output",
        type=Path,
        help="the side-by-side picture (default: a new comparison*.png here)",
    )
    evaluate.add_argument(
        "--protocol",
        choices=["standard", "model"],
        help="reduce as papers do, or as the model was trained (default: standard, unless the "
        "model undoes a Gaussian blur)",
    )
    evaluate.add_argument(
        "-m",
        "--model",
        action="append",
        help="a model file, an ONNX network, a folder of another tool's outputs, or shipped (the "
        "default); repeat it to compare several",
    )
    evaluate.add_argument(
        "--metrics", nargs="+", default=["ssim"], metavar="NAME", help="beside psnr (default: ssim)"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit code."""
    arguments = make_parser().parse_args(argv)
    for decoder in "tifffile", "imagecodecs":  # We report a bad file ourselves, in one line.
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    try:
        command = importlib.import_module(f"patchsr.commands.{arguments.command}")
        with shown():
            failures = command.run(arguments)
    except InputError as error:
        failures = [str(error)]
    except OSError as error:
        failures = [f"{error.filename}: " * bool(error.filename) + first_line(error)]
    except KeyboardInterrupt:
        return 130
    for failure in failures:
        print(f"patchsr: {failure}", file=sys.stderr)
    return 1 if failures else 0
