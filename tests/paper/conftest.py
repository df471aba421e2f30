import cv2
import pytest
import torch


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """These tensors are so small that threads only wait for each other."""
    before = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    yield
    torch.set_num_threads(before[0])
    cv2.setNumThreads(before[1])
