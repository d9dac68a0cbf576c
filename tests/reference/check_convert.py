"""Tests examples/pytorch/convert.py, which needs PyTorch. ./dev parity runs it."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

SCRIPT = Path(__file__).parents[2] / "examples/pytorch/convert.py"


class Convert(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.state = torch.nn.Linear(2, 1).state_dict()

    def convert(self, *words):
        return subprocess.run([sys.executable, SCRIPT, *words], cwd=self.folder, capture_output=True, text=True)

    def test_settings_survive_the_way_out_and_back(self):
        notes = {"anomlet": json.dumps({"model": "urdmu", "recipe": "released", "settings": {"heads": 2}})}
        save_file(self.state, self.folder / "a.safetensors", notes)
        self.assertIn("--heads 2", self.convert("a.safetensors", "a.pkl").stderr)
        torch.nn.Linear(2, 1).load_state_dict(torch.load(self.folder / "a.pkl"))
        self.assertEqual(self.convert("a.pkl", "b.safetensors").returncode, 0)
        with safe_open(self.folder / "b.safetensors", "pt") as back:
            self.assertEqual(back.metadata(), notes)
        self.assertIn("--overwrite", self.convert("a.pkl", "b.safetensors").stderr)

    def test_a_nested_state_dict_is_unwrapped_if_there_is_one(self):
        torch.save({"epoch": 3, "model": self.state}, self.folder / "one.pt")
        self.assertEqual(self.convert("one.pt", "one.safetensors").returncode, 0)
        self.assertTrue(torch.equal(load_file(self.folder / "one.safetensors")["weight"], self.state["weight"]))
        torch.save({"model": self.state, "ema": self.state}, self.folder / "two.pt")
        self.assertIn("--key", self.convert("two.pt", "two.safetensors").stderr)
        self.assertEqual(self.convert("two.pt", "two.safetensors", "--key=ema").returncode, 0)


if __name__ == "__main__":
    unittest.main()
