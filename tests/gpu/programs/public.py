"""Users' programs on public packages. Each checks its result, and ends by printing "right"."""

import importlib.util
import os
import runpy
import sys

import numpy as np

DEVICE = os.environ.get("CORPUS_DEVICE", "cuda")
random = np.random.default_rng(0)


def right(got, expected, tolerance):
    error = np.abs(np.asarray(got, float) - expected).max() / np.abs(expected).max()
    assert error <= tolerance, (got, expected)
    print("right")


def nemo_model():
    """A small EncDecRNNTModel learns one batch, in float32 and in bfloat16."""
    import torch
    from nemo.collections.asr.models import EncDecRNNTModel
    from omegaconf import DictConfig

    modules = "nemo.collections.asr.modules."
    block = {
        "filters": 32,
        "repeat": 1,
        "kernel": [3],
        "stride": [2],
        "dilation": [1],
        "dropout": 0.0,
        "residual": False,
    }
    config = {
        "labels": list("abcdefg "),
        "model_defaults": {"enc_hidden": 32, "pred_hidden": 32},
        "preprocessor": {"_target_": modules + "AudioToMelSpectrogramPreprocessor", "dither": 0.0},
        "encoder": {"_target_": modules + "ConvASREncoder", "feat_in": 64, "activation": "relu", "jasper": [block]},
        "decoder": {"_target_": modules + "RNNTDecoder", "prednet": {"pred_hidden": 32, "pred_rnn_layers": 1}},
        "joint": {"_target_": modules + "RNNTJoint", "jointnet": {"joint_hidden": 32, "activation": "relu"}},
        "decoding": {"strategy": "greedy", "greedy": {"max_symbols": 5}},
        "loss": {"loss_name": "default"},
    }  # fmt: skip
    sound, samples = torch.randn(2, 4000, device=DEVICE), torch.tensor([4000, 3500], device=DEVICE)
    text, letters = torch.randint(8, (2, 5), device=DEVICE), torch.tensor([5, 4], device=DEVICE)
    for dtype in (torch.float32, torch.bfloat16):
        model = EncDecRNNTModel(DictConfig(config)).to(DEVICE).train()
        optimiser, losses = torch.optim.Adam(model.parameters(), 0.01), []
        for _ in range(20):
            with torch.autocast(DEVICE, dtype, enabled=dtype != torch.float32):
                heard, frames = model(input_signal=sound, input_signal_length=samples)
                said = model.decoder(targets=text, target_length=letters)[0]
                joint = model.joint(encoder_outputs=heard, decoder_outputs=said)
                loss = model.loss(
                    log_probs=joint, targets=text, input_lengths=frames, target_lengths=letters
                )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        assert losses[-1] < losses[0] / 2, losses
    print("right")


def nemo_precisions():
    """NeMo's own RNNTLoss trains under each autocast. Prints the first and last losses."""
    import json

    import torch
    from nemo.collections.asr.losses.rnnt import RNNTLoss

    results = {}
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        torch.manual_seed(0)
        layer, x = torch.nn.Linear(16, 9).to(DEVICE), torch.randn(2, 7, 4, 16).to(DEVICE)
        labels, frames, words = (
            t.to(DEVICE)
            for t in (torch.randint(8, (2, 3)), torch.tensor([7, 6]), torch.tensor([3, 2]))
        )
        loss_of, optimiser, losses = (
            RNNTLoss(num_classes=8),
            torch.optim.Adam(layer.parameters(), 0.05),
            [],
        )
        for _ in range(20):
            with torch.autocast(DEVICE, dtype, enabled=dtype != torch.float32):
                loss = loss_of(
                    log_probs=layer(x), targets=labels, input_lengths=frames, target_lengths=words
                )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        results[str(dtype)] = [losses[0], losses[-1]]
    print(json.dumps(results))


def _transducer(loss_of):
    import torch
    import torchaudio

    logits, labels = torch.randn(3, 9, 5, 12), torch.randint(1, 12, (3, 4), dtype=torch.int32)
    rest = (
        labels,
        torch.tensor([9, 7, 8], dtype=torch.int32),
        torch.tensor([4, 2, 3], dtype=torch.int32),
    )
    expected = torchaudio.functional.rnnt_loss(logits, *rest, blank=0, reduction="none")
    got = loss_of(logits.cuda().requires_grad_(), *(tensor.cuda() for tensor in rest))
    right(got.detach().cpu(), expected.numpy(), 1e-4)


def speechbrain():
    from speechbrain.integrations.numba.transducer_loss import TransducerLoss

    loss = TransducerLoss(blank=0, reduction="none")  # which divides by the number of frames
    _transducer(lambda logits, labels, frames, words: loss(logits, labels, frames, words) * frames)


def warprnnt():
    from warprnnt_numba import RNNTLossNumba

    _transducer(RNNTLossNumba(blank=0, reduction="none"))


def pysdtw():
    import torch
    from pysdtw import SoftDTW

    x, y = torch.rand(4, 9, 3), torch.rand(4, 7, 3)
    got = SoftDTW(gamma=1.0, use_cuda=True)(x.cuda(), y.cuda())
    right(got.cpu(), SoftDTW(gamma=1.0, use_cuda=False)(x, y).numpy(), 1e-4)


def stumpy():
    import stumpy

    series, width = random.standard_normal(200), 20
    windows = np.lib.stride_tricks.sliding_window_view(series, width)
    windows = (windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True)
    distances = np.linalg.norm(windows[:, None] - windows, axis=2)
    distances[abs(np.subtract(*np.indices(distances.shape))) <= width // 4] = np.inf
    right(stumpy.gpu_stump(series, width)[:, 0], distances.min(1), 1e-6)


def gamdpy():
    """A Lennard-Jones crystal comes to its thermostat's temperature."""
    import gamdpy

    sys.argv[0] = __file__  # it files the script with its results
    simulation = gamdpy.get_default_sim(num_timeblocks=2)
    simulation.run(verbose=False)
    right((simulation.configuration["v"] ** 2).mean(), 0.7, 0.1)


def fbpic():
    from fbpic.lpa_utils.laser import add_laser
    from fbpic.main import Simulation

    fields = []
    for on_gpu in (True, False):
        simulation = Simulation(64, 2e-5, 16, 2e-5, 2, 1e-15, use_cuda=on_gpu, verbose_level=0)
        assert simulation.use_cuda == on_gpu
        add_laser(simulation, 1.0, 5e-6, 3e-6, 1e-5, lambda0=4e-6)
        simulation.step(5, show_progress=False)
        fields.append(abs(simulation.fld.interp[1].Er))
    right(*fields, 1e-6)


def rotate_iou():
    package = importlib.util.find_spec("mmdet3d").submodule_search_locations[0]
    module = runpy.run_path(f"{package}/evaluation/functional/kitti_utils/rotate_iou.py")
    square, others = (
        np.float32([[0, 0, 2, 2, 0]]),
        np.float32([[1, 1, 2, 2, 0], [0, 0, 2, 2, np.pi / 4]]),
    )
    right(module["rotate_iou_gpu_eval"](square, others), [[1 / 7, 0.5**0.5]], 1e-4)


def xarray_spatial():
    """Its own GPU tests of the modules that have Numba kernels."""
    import pytest

    names = "aspect bilateral classify convolution curvature diffusion fire focal hillshade kde morphology multispectral slope terrain_metrics"
    package = importlib.util.find_spec("xrspatial").submodule_search_locations[0]
    outcomes = []

    class Counter:
        def pytest_runtest_logreport(self, report):
            outcomes.extend([report.outcome] if report.when == "call" or report.failed else [])

    files = [f"{package}/tests/test_{name}.py" for name in names.split()]
    options = ["-q", "--tb=line", "-p", "no:cacheprovider", "-c", os.devnull, "--rootdir", package]
    # Its workers are plain subprocesses, so a plugin's import stands for the line.
    options += ["-n", "6", *(["-p", "numba_bootstrap"] if "numba_bootstrap" in sys.modules else [])]
    pytest.main([*options, "-k", "gpu or cupy", *files], [Counter()])
    passed, failed = outcomes.count("passed"), outcomes.count("failed")
    assert passed and not failed, f"{failed} of {passed + failed} tests fail"
    print(f"right: {passed} tests")


def pylops():
    import cupy
    from pylops.signalprocessing import NonStationaryConvolve2D

    filters, image = random.standard_normal((3, 3, 5, 5)), random.standard_normal((40, 40))
    places = ((10, 20, 30), (10, 20, 30))
    on_gpu = NonStationaryConvolve2D((40, 40), cupy.asarray(filters), *places, "cuda", (16, 16))
    right(
        (on_gpu @ cupy.asarray(image)).get(),
        NonStationaryConvolve2D((40, 40), filters, *places) @ image,
        1e-9,
    )


def disimpy():
    """Free diffusion, whose signal is exp(-bD)."""
    from disimpy import gradients, simulations, substrates

    gradient, step = np.zeros((2, 200, 3)), 2e-4
    gradient[:, :50, 0], gradient[:, -50:, 0] = [[0.02], [0.04]], [[-0.02], [-0.04]]
    b = ((gradients.GAMMA * gradient[..., 0].cumsum(1) * step) ** 2).sum(1) * step
    signal = simulations.simulation(100_000, 2e-9, gradient, step, substrates.free(), quiet=True)
    right(signal / 100_000, np.exp(-b * 2e-9), 0.05)


def awkward():
    import awkward
    from numba import cuda

    awkward.numba.register_and_check()

    @cuda.jit(extensions=[awkward.numba.cuda])
    def sums(lists, out):
        for value in lists[cuda.grid(1)]:
            out[cuda.grid(1)] += value

    out = cuda.to_device(np.zeros(3))
    sums[1, 3](awkward.to_backend(awkward.Array([[1.0, 2.0], [], [3.5]]), "cuda"), out)
    right(out.copy_to_host(), [3, 0, 3.5], 0)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
