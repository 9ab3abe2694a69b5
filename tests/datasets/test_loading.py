import numpy as np
import pytest
from helpers import image_folder
from PIL import Image
from skimage import data

from patchsr import InputError
from patchsr.datasets.loading import load_images
from patchsr.datasets.selection import Dataset


def load(folder, **cutting):
    dataset = Dataset(source=str(folder), **cutting)
    return list(load_images(dataset.entries(), dataset.source, "grey", **dataset.cutting))


def test_crop_and_size_equal_pillows(tmp_path):
    image_folder(tmp_path, ["a.png"], data.chelsea)
    ((arrays, _),) = load(tmp_path, crop=(10, 20, 60, 72), size=(20, 24))
    expected = (
        Image.open(tmp_path / "a.png")
        .crop((10, 20, 70, 92))
        .resize((20, 24), Image.Resampling.BICUBIC)
    )
    np.testing.assert_allclose(arrays["colour"], np.array(expected), atol=1)
    with pytest.raises(InputError, match="too small for crop"):
        load(tmp_path, crop=(50, 0, 60, 10))
