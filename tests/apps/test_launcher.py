"""Processes that a launcher meant as the ranks of one run."""

import os
import unittest

from support.command import CommandTest

RUN = ("forward", "case.yaml", "--out", "out")


class Launcher(CommandTest):
    def test_a_lone_process_of_many_is_refused_before_it_writes(self):
        for name in ("PMI_SIZE", "SLURM_STEP_NUM_TASKS"):
            done = self.inverse(*RUN, status=2, env=os.environ | {name: "4"})
            self.assertRegex(done.stderr, f"started 4 processes.*unset {name}")
            self.assertFalse((self.folder / "out").exists())

    def test_one_rank_inside_a_larger_job_step_runs(self):
        self.inverse(*RUN, env=os.environ | {"PMI_SIZE": "1", "SLURM_STEP_NUM_TASKS": "4"})
        self.assertTrue((self.folder / "out/summary.json").exists())


if __name__ == "__main__":
    unittest.main()
