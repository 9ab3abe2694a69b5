"""Files as instruments, cameras and editors save them, through `patchsr upscale`."""

import io
import os
import stat
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin
from PIL.ExifTags import IFD, Base
from skimage import data

import patchsr
from patchsr.cli import main
from patchsr.imaging.reading import enable_heif, read_picture

PHOTO = data.chelsea()[60:124, 120:200]
GREY = np.array(Image.fromarray(PHOTO).convert("L"))
PLANES = np.stack([np.roll(GREY, 7 * k, 1) for k in range(6)]).astype(np.uint16) * 16
pytestmark = pytest.mark.usefixtures("elsewhere")


@pytest.fixture
def upscale(capsys):
    """Enlarge `name` to `out` plus its extension, and return the lines on stderr."""

    def command(name, *options, output=None, code=0):
        output = output or f"out{Path(name).suffix}"
        assert main(["upscale", name, "-o", output, "--force", *options]) == code
        return capsys.readouterr().err.splitlines()

    return command


def reduced(big):
    return big.reshape(*big.shape[:-2], -1, 2, big.shape[-1] // 2, 2).mean(axis=(-3, -1))


def assert_enlarged(big, small):
    """Each plane is still where it was, in its own values."""
    assert big.dtype == small.dtype
    assert np.abs(reduced(big) - small).mean() < 0.012 * np.ptp(small.astype(float))


@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_an_infrared_band_is_neither_dropped_nor_alpha(upscale, dtype, planar):
    infrared = np.where(GREY > 120, GREY, 0)
    bands = np.dstack([PHOTO, infrared]).astype(dtype)
    stored = bands if planar == "contig" else np.moveaxis(bands, 2, 0)
    tifffile.imwrite("a.tif", stored, photometric="rgb", planarconfig=planar, extrasamples=[0])
    upscale("a.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages.first.extrasamples == (tifffile.EXTRASAMPLE.UNSPECIFIED,)
        big = file.asarray() if planar == "contig" else np.moveaxis(file.asarray(), 0, 2)
    np.testing.assert_array_equal(big[..., :3], patchsr.upscale(bands[..., :3]))
    np.testing.assert_array_equal(big[..., 3], patchsr.upscale(bands[..., 3]))
    assert "cannot hold the image's planes or bands" in upscale("a.tif", output="a.png", code=1)[0]


@pytest.mark.parametrize(
    ("shape", "axes", "options"),
    [
        ((6,), "ZYX", {"imagej": True}),
        ((6,), "ZYX", {"imagej": True, "truncate": True}),
        ((2, 3), "TCYX", {"imagej": True}),
        ((3, 2), "CZYX", {"ome": True}),
        ((2, 3), "TZYX", {}),
        ((6,), "ZYX", {"volumetric": True, "tile": (2, 16, 16)}),
    ],
)
def test_every_plane_of_a_stack_is_enlarged_and_the_axes_stay(upscale, shape, axes, options):
    stack = PLANES.reshape(*shape, *GREY.shape)
    tifffile.imwrite("a.tif", stack, photometric="minisblack", metadata={"axes": axes}, **options)
    upscale("a.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].axes, file.is_imagej) == (axes, "imagej" in options)
        assert_enlarged(file.asarray(), stack)


def test_a_stack_gets_one_judgement(upscale, rng):
    noisy = (GREY + rng.normal(0, 20, (5, *GREY.shape))).clip(0, 255).astype(np.uint8)
    noisy[:, :, :40] = GREY[:, :40]
    tifffile.imwrite("a.tif", np.stack([GREY, *noisy]), photometric="minisblack")
    upscale("a.tif")
    shared = tifffile.imread("out.tif")[:, :, :40]
    assert (shared == shared[0]).all()


def test_grey_bands_and_plain_pages(upscale):
    bands = np.moveaxis(PLANES[:3], 0, 2)
    tifffile.imwrite("a.tif", bands, photometric="minisblack", planarconfig="contig")
    upscale("a.tif")
    assert_enlarged(np.moveaxis(tifffile.imread("out.tif"), 2, 0), PLANES[:3])
    first, second = Image.fromarray(PHOTO), Image.fromarray(PHOTO[::-1])
    first.save("a.tif", save_all=True, append_images=[second])
    upscale("a.tif")
    assert np.abs(tifffile.imread("out.tif")[1] - 1.0 * patchsr.upscale(PHOTO[::-1])).mean() < 0.5
    first.save("a.tif", save_all=True, append_images=[second.crop((0, 0, 50, 20))])
    assert "2 images of different kinds" in upscale("a.tif", code=1)[0]


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"imagej": True, "truncate": True}])
def test_a_stack_that_is_cut_short_is_refused(upscale, options):
    tifffile.imwrite("a.tif", PLANES, photometric="minisblack", **options)
    os.truncate("a.tif", PLANES.nbytes // 2)
    assert "truncated" in upscale("a.tif", code=1)[0]


def test_a_leading_thumbnail_is_not_the_scan(upscale):
    with tifffile.TiffWriter("a.tif", bigtiff=True, byteorder=">") as file:
        file.write(PHOTO[::8, ::8], subfiletype=1, metadata=None)
        file.write(PHOTO, metadata=None)
    assert upscale("a.tif") == []
    np.testing.assert_array_equal(tifffile.imread("out.tif"), patchsr.upscale(PHOTO))


@pytest.mark.parametrize(
    ("dtype", "gain", "shift"),
    [
        ("u2", 16, 0),
        ("u2", 1, 40000),
        ("i2", 8, -1000),
        ("f4", 3.5, 0),
        ("f8", 1e-9, -5),
        ("f4", 1e30, 0),
    ],
)
def test_any_range_gives_what_its_8_bit_twin_gives(upscale, dtype, gain, shift):
    tifffile.imwrite("a.tif", (GREY.astype(float) * gain + shift).astype(dtype))
    upscale("a.tif")
    big = tifffile.imread("out.tif")
    assert big.dtype == dtype
    assert np.abs((big.astype(float) - shift) / gain - patchsr.upscale(GREY)).mean() < 0.45


def test_pixel_sizes_shrink_with_the_scale(upscale):
    tifffile.imwrite(
        "a.tif",
        PLANES,
        imagej=True,
        resolution=(4, 5),
        metadata={"unit": "um", "spacing": 3, "axes": "ZYX"},
    )
    upscale("a.tif", "-s", "3")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages.first.resolution == (12, 15)
        assert (file.imagej_metadata["unit"], file.imagej_metadata["spacing"]) == ("um", 3)
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.8, "PhysicalSizeZ": 2.0}
    tifffile.imwrite("a.tif", GREY, ome=True, metadata=sizes)
    upscale("a.tif")
    with tifffile.TiffFile("out.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in (*sizes, "SizeX")] == [0.25, 0.4, 2.0, 160]
    assert upscale("a.tif", output="a.png") == ["patchsr: a.tif: cannot keep its pixel size"]


@pytest.mark.parametrize(("raster", "tie"), [(1, [20, 40]), (2, [20.5, 40.5])])
def test_a_map_stays_where_it_was_and_keeps_its_gaps(upscale, raster, tie):
    heights = GREY.astype(np.float32)
    heights[10:20, 30:50] = -9999
    tags = [
        (33550, "d", 3, (30, 30, 0)),
        (33922, "d", 6, (10, 20, 0, 5e5, 4e6, 0)),
        (34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, raster)),
        (42113, "s", 0, "-9999"),
    ]
    tifffile.imwrite("a.tif", heights, extratags=tags)
    upscale("a.tif")
    with tifffile.TiffFile("out.tif") as file:
        geo, big = file.geotiff_metadata, file.asarray()
    assert (geo["ModelPixelScale"], geo["ModelTiepoint"]) == ([15, 15, 0], [*tie, 0, 5e5, 4e6, 0])
    np.testing.assert_array_equal(big < 0, (heights < 0).repeat(2, 0).repeat(2, 1))
    assert np.abs(reduced(big) - heights).max() < 15
    upscale("a.tif", "--width", "200")
    with tifffile.TiffFile("out.tif") as file:
        geo, big = file.geotiff_metadata, file.asarray()
    assert geo["ModelPixelScale"] == [12, 12, 0]
    assert geo["ModelTiepoint"][:2] == pytest.approx(np.add([25, 50], 0.75 * (raster == 2)))
    np.testing.assert_array_equal(np.argwhere(big < 0)[[0, -1]], [[25, 75], [49, 124]])


@pytest.mark.parametrize("source", ["a.jpg", "a.tif"])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"])
def test_exif_and_resolution_are_kept_but_the_location_only_if_asked(upscale, source, suffix):
    exif = Image.Exif()
    exif.update({Base.Make: "Maker", Base.Orientation: 6})
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2020:01:02 03:04:05", Base.ExifImageWidth: 80}
    exif[IFD.GPSInfo] = {1: "N", 2: (1.0, 2.0, 3.0)}
    Image.fromarray(PHOTO).save(source, exif=exif.tobytes(), dpi=(300, 300))
    for options in [], ["--keep-location"]:
        assert upscale(source, *options, output=f"out{suffix}") == []
        with Image.open(f"out{suffix}") as big:
            kept = big.getexif()
            assert (big.size, kept[Base.Make], kept.get(Base.Orientation, 1)) == (
                (128, 160),
                "Maker",
                1,
            )
            assert kept.get_ifd(IFD.Exif) == {Base.DateTimeOriginal: "2020:01:02 03:04:05"}
            assert kept.get_ifd(IFD.GPSInfo).get(2) == ((1, 2, 3) if options else None)
            if suffix in (".jpg", ".png", ".tif"):
                assert big.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_a_stale_thumbnail_is_dropped(upscale):
    thumbnail = io.BytesIO()
    Image.new("L", (8, 8)).save(thumbnail, "JPEG")
    first = b"\1\0" + b"\x0f\1\2\0\2\0\0\0A\0\0\0" + b"\x1a\0\0\0"
    second = b"\1\0" + b"\1\2\4\0\1\0\0\0\x2c\0\0\0" + bytes(4)
    block = b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail.getvalue()
    Image.fromarray(PHOTO).save("a.jpg", exif=block)
    upscale("a.jpg")
    assert Path("out.jpg").read_bytes().count(b"\xff\xd8\xff") == 1
    assert Image.open("out.jpg").getexif()[Base.Make] == "A"


def test_colour_chunks_are_kept_or_missed_aloud(upscale):
    for name, value, lost in [
        (b"gAMA", (100000).to_bytes(4), "its gamma (gAMA)"),
        (b"gAMA", (45455).to_bytes(4), None),
        (b"cHRM", (30000).to_bytes(4) * 8, "its primaries (cHRM)"),
        (b"sRGB", b"\0", None),
        (b"cICP", b"\x09\x10\0\1", "its colour space (cICP)"),
    ]:
        chunks = PngImagePlugin.PngInfo()
        chunks.add(name, value)
        Image.fromarray(PHOTO).save("a.png", pnginfo=chunks)
        assert upscale("a.png") == []
        assert name + value in Path("out.png").read_bytes()
        assert upscale("a.png", output="out.jpg") == [f"patchsr: a.png: cannot keep {lost}"] * bool(
            lost
        )


def test_a_gain_map_and_bad_exif_are_missed_aloud_but_do_not_fail(upscale):
    Image.fromarray(PHOTO).save("a.jpg", xmp=b'<x hdrgm:Version="1.0"/>')
    assert upscale("a.jpg") == ["patchsr: a.jpg: cannot keep its HDR gain map"]
    for name in "a.png", "a.webp":
        Image.fromarray(PHOTO).save(name, exif=b"Exif\0\0not a directory", lossless=True)
        assert "its EXIF" in upscale(name)[0]
        np.testing.assert_array_equal(
            read_picture(Path(f"out{name[1:]}")).pixels, patchsr.upscale(PHOTO)
        )


@pytest.mark.parametrize("suffix", [".avif", ".heic"])
def test_avif_and_heic_keep_their_format_profile_and_depth(upscale, suffix):
    enable_heif()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(PHOTO).save(f"a{suffix}", quality=95, icc_profile=profile)
    upscale(f"a{suffix}")
    big = read_picture(Path(f"out{suffix}"))
    assert big.profile == profile
    assert np.abs(big.pixels.astype(int) - patchsr.upscale(PHOTO)).mean() < 3

    deep = PHOTO.astype(np.uint16) * 257
    if suffix == ".avif":
        Path("a.avif").write_bytes(imagecodecs.avif_encode(deep >> 6, 95, bitspersample=10))
    else:
        pillow_heif.from_bytes("RGB;16", (80, 64), deep.tobytes()).save("a.heic", quality=95)
    for output in f"out{suffix}", "out.png":
        upscale(f"a{suffix}", output=output)
        big = read_picture(Path(output)).pixels
        assert big.dtype == np.uint16
        assert np.abs(big / 257 - patchsr.upscale(PHOTO)).mean() < 3


def test_lossy_webp_stays_lossy_and_quality_takes_effect_or_is_refused(upscale):
    Image.fromarray(PHOTO).save("a.webp", quality=75)
    upscale("a.webp")
    usual = os.path.getsize("out.webp")
    assert usual < 6 * os.path.getsize("a.webp")
    upscale("a.webp", "--quality", "20")
    assert os.path.getsize("out.webp") < usual / 2
    assert "--quality is for" in upscale("a.webp", "--quality", "20", output="a.png", code=1)[0]


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 2}])
def test_a_jpeg_that_lacks_its_middle_is_refused_but_padding_is_not(upscale, options):
    Image.fromarray(data.astronaut()).save(file := io.BytesIO(), "JPEG", quality=90, **options)
    whole = file.getvalue()
    for start in range(8000, len(whole) - 8000, 9001):
        Path("a.jpg").write_bytes(whole[:start] + whole[start + 4096 :])
        assert "a.jpg: damaged" in upscale("a.jpg", code=1)[0]
    Path("a.jpg").write_bytes(whole[:-2] + bytes(500) + whole[-2:] + b"trailer")
    assert upscale("a.jpg") == []


def test_an_unsupported_variant_is_called_that(upscale):
    Path("a.jpg").write_bytes(imagecodecs.jpeg8_encode(PLANES[0], bitspersample=12))
    tifffile.imwrite("a.tif", PLANES[0].astype(np.int32))
    tifffile.imwrite("b.tif", np.zeros((4, 4, 4), np.uint16), photometric="separated")
    for name in "a.jpg", "a.tif", "b.tif":
        assert "an unsupported variant" in upscale(name, code=1)[0]


def test_a_batch_accounts_for_all_that_it_leaves_out(capsys, monkeypatch):
    for folder in "in/locked", "other":
        Path(folder).mkdir(parents=True)
    for name in "in/a.png", "in/locked/b.png", "other/c.png":
        Image.fromarray(GREY).save(name)
    for name in "a.CR2", "b.cr2", ".DS_Store":
        Path("in", name).touch()
    os.symlink("../other", "in/linked")
    scandir = os.scandir

    def refusing(path):  # Modes do not stop the superuser.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert main(["upscale", "in", "-o", "out"]) == 1
    printed = capsys.readouterr()
    assert "skipped 3 that are not image files: 2 .cr2, 1 hidden" in printed.out
    assert [line.split(": ")[1] for line in printed.err.splitlines()] == ["in/linked", "in/locked"]
    assert os.listdir("out") == ["a.png"]


def test_force_keeps_the_mode(upscale):
    Image.fromarray(GREY).save("a.png")
    Path("out.png").touch(0o600)
    upscale("a.png")
    assert stat.S_IMODE(os.stat("out.png").st_mode) == 0o600
