import pytest
import torch

from twinarc.nn.lstm import BiLSTM


def test_cuda_autocast_does_not_reach_the_lstms():
    lstm, seen = BiLSTM(3, 2), []
    for layer in lstm.children():
        layer.register_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cuda")))
    torch.set_autocast_enabled("cuda", True)  # torch.autocast would refuse without a GPU
    try:
        lstm(torch.zeros(1, 4, 3))
        assert torch.is_autocast_enabled("cuda")
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [False, False]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_on_a_gpu_the_lstms_run_in_float32():
    with torch.autocast("cuda", torch.bfloat16):
        output = BiLSTM(3, 2).cuda()(torch.zeros(1, 4, 3, dtype=torch.bfloat16, device="cuda"))
    assert output.dtype == torch.float32
