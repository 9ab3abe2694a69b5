import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from patchsr import InputError
from patchsr.imaging.folders import find_images
from patchsr.imaging.picture import Picture
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import write_picture

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def pixels(channels, dtype=np.uint8):
    values = np.random.default_rng(0).random((5, 7, channels)[: 2 + (channels > 1)])
    return (values * (1 if dtype == np.float32 else np.iinfo(dtype).max)).astype(dtype)


LOSSLESS = [
    *((".png", c, t) for c in (1, 2, 3, 4) for t in (np.uint8, np.uint16)),
    *((".TIF", c, t) for c in (1, 2, 3, 4) for t in (np.uint8, np.uint16, np.float32)),
    (".bmp", 1, np.uint8), (".bmp", 3, np.uint8), (".webp", 3, np.uint8), (".webp", 4, np.uint8),
    (".pgm", 1, np.uint8), (".pgm", 1, np.uint16), (".ppm", 3, np.uint8),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "channels", "dtype"), LOSSLESS)
def test_round_trip_keeps_every_bit(tmp_path, suffix, channels, dtype):
    path, original = tmp_path / f"é a{suffix}", pixels(channels, dtype)
    write_picture(path, Picture(original))
    np.testing.assert_array_equal(read_picture(path).pixels, original, strict=True)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [
        (".png", np.uint8),
        (".png", np.uint16),
        (".tif", np.uint16),
        (".jpg", np.uint8),
        (".webp", np.uint8),
    ],
)
def test_the_profile_is_kept(tmp_path, suffix, dtype):
    path = tmp_path / f"a{suffix}"
    write_picture(path, Picture(pixels(3, dtype), PROFILE))
    with Image.open(path) as image:
        assert image.info["icc_profile"] == read_picture(path).profile == PROFILE


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".jpg", ".deep.tif"])
def test_orientation_is_applied_once(tmp_path, suffix, orientation):
    path, image = tmp_path / f"a{suffix}", Image.fromarray(pixels(3).repeat(8, 0).repeat(8, 1))
    image.getexif()[274] = orientation
    if suffix == ".deep.tif":
        tifffile.imwrite(path, np.array(image, np.uint16), extratags=[(274, "H", 1, orientation)])
    else:
        image.save(
            path,
            exif=image.getexif(),
            lossless=True,
            **{"quality": 100, "subsampling": 0} if suffix == ".jpg" else {},
        )
    np.testing.assert_allclose(
        read_picture(path).pixels, np.array(ImageOps.exif_transpose(image)), atol=3
    )


@pytest.mark.parametrize(
    ("mode", "suffix", "options", "expected"),
    [
        ("1", ".png", {}, "L"),
        ("1", ".tif", {"compression": "group4"}, "L"),
        ("P", ".bmp", {}, "RGB"),
        ("P", ".gif", {"transparency": 0, "optimize": False}, "RGBA"),
        ("P", ".png", {"transparency": 0}, "RGBA"),
        ("RGB", ".png", {"transparency": tuple(int(v) for v in pixels(3)[0, 0])}, "RGBA"),
        ("RGB", ".tif", {"compression": "tiff_lzw"}, "RGB"),
        ("CMYK", ".tif", {}, "RGB"),
        ("P", ".tif", {}, "RGB"),
        ("LA", ".tif", {}, "LA"),
        ("LAB", ".tif", {}, "RGB"),
        ("RGB", ".tif", {"compression": "jpeg"}, "RGB"),
        ("1", ".tif", {"compression": "group3"}, "L"),
        ("CMYK", ".jpg", {}, "RGB"),
    ],
)
def test_other_modes_read_as_they_look(tmp_path, mode, suffix, options, expected):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(pixels(3)).convert(mode).save(path, **options)
    with Image.open(path) as image:
        np.testing.assert_array_equal(
            read_picture(path).pixels, np.array(image.convert(expected)), strict=True
        )


def test_a_ycbcr_tiff_reads_as_rgb(tmp_path):
    Image.fromarray(pixels(3)).convert("YCbCr").save(tmp_path / "a.tif", compression="tiff_lzw")
    np.testing.assert_allclose(read_picture(tmp_path / "a.tif").pixels, pixels(3), atol=3)


def test_tiff_layouts(tmp_path):
    path, deep = tmp_path / "a.tif", pixels(3, np.uint16)
    tifffile.imwrite(
        path, np.moveaxis(deep, 2, 0), photometric="rgb", planarconfig="separate", byteorder=">"
    )
    np.testing.assert_array_equal(read_picture(path).pixels, deep)
    tifffile.imwrite(path, deep[..., 0], photometric="miniswhite")
    np.testing.assert_array_equal(read_picture(path).pixels, 65535 - deep[..., 0])
    tifffile.imwrite(
        path, np.full((2, 2, 4), [100, 200, 0, 13107], np.uint16), extrasamples=["assocalpha"]
    )
    assert read_picture(path).pixels[0, 0].tolist() == [500, 1000, 0, 13107]
    tifffile.imwrite(path, deep)
    tifffile.imwrite(path, deep[::2, ::2], append=True, subfiletype=1)
    np.testing.assert_array_equal(read_picture(path).pixels, deep)


def test_a_cameras_jpeg_with_a_preview_is_one_image(tmp_path):
    image = Image.fromarray(pixels(3))
    image.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[image.resize((2, 2))])
    assert read_picture(tmp_path / "a.jpg").pixels.shape == (5, 7, 3)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp", ".webp", ".ppm", ".gif"])
def test_truncated_files_and_animations_are_refused(tmp_path, rng, suffix):
    path = tmp_path / f"a{suffix}"
    first, second = (
        Image.fromarray(rng.integers(256, size=(64, 64, 3), dtype=np.uint8)) for _ in "12"
    )
    first.save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=rf"a\{suffix}: .*truncated"):
        read_picture(path)
    if suffix in (".png", ".webp", ".gif"):
        first.save(path, save_all=True, append_images=[second])
        with pytest.raises(InputError, match="2 frames"):
            read_picture(path)


def test_other_bad_files_name_their_cause(tmp_path):
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "deep.ppm").write_bytes(b"P6 1 1 65535 abcdef")
    tifffile.imwrite(tmp_path / "nan.tif", np.full((2, 2), np.nan, np.float32))
    causes = {
        "text.png": "not a PNG",
        "deep.ppm": "16-bit",
        "nan.tif": "NaN",
        "none.png": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_picture(tmp_path / name)


def test_the_pixel_limit_is_read_from_the_header(tmp_path):
    file = io.BytesIO()
    Image.new("L", (1, 1)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", 50000, 50000) + file.getvalue()[24:29]
    (tmp_path / "a.png").write_bytes(
        file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]
    )
    with pytest.raises(InputError, match="50000x50000 pixels is over the limit of 100 megapixels"):
        read_picture(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("name", "picture", "cause"),
    [
        ("a.jpg", Picture(pixels(4)), "transparency"),
        ("a.jpg", Picture(pixels(1, np.uint16)), "16-bit"),
        ("a.png", Picture(pixels(1, np.float32)), "float"),
        ("a.gif", Picture(pixels(3)), "colour"),
        ("a.bmp", Picture(pixels(3), PROFILE), "profile"),
        ("a.webp", Picture(np.zeros((1, 20000), np.uint8)), "size"),
        ("a.xyz", Picture(pixels(1)), "extension"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(tmp_path, name, picture, cause):
    with pytest.raises(InputError, match=cause):
        write_picture(tmp_path / name, picture)
    assert not list(tmp_path.iterdir())


def test_folders_skip_stray_files(tmp_path):
    for name in "B.JPG", "a.png", ".DS_Store", "._a.png", "notes.txt", ".cache/c.png", "sub/d.tif":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in find_images(tmp_path)] == ["B.JPG", "a.png", "d.tif"]
