"""Random changes to a picture that leave its label true."""

import zlib
from collections.abc import Sequence

from PIL import Image

from physalia_etl.training.recipe import Augmentation


def augmented(view: Image.Image, changes: Sequence[Augmentation], seed: str) -> Image.Image:
    if not changes:
        return view
    # The default recipe needs neither library, and they take seconds to import.
    import torch
    from torchvision.transforms import v2

    transforms = {
        "flip": v2.RandomHorizontalFlip(),
        "rotation": v2.RandomRotation(20, v2.InterpolationMode.BILINEAR),
        "zoom": v2.RandomResizedCrop(view.size, scale=(0.65, 1)),
        "greyscale": v2.RandomGrayscale(0.2),
        "blur": v2.GaussianBlur(5, sigma=(0.1, 1.5)),
    }
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(zlib.crc32(seed.encode()))
        changed: Image.Image = v2.Compose([transforms[name] for name in changes])(view)
    return changed
