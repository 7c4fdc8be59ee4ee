import numpy as np
from distributed import LocalCluster
from threadpoolctl import threadpool_limits

from laughline_export.parallel import workers
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model
from tests.support.cohorts import read_laughs, synthetic_cohort


def test_a_dask_cluster_does_the_work_and_gives_the_same_model(tmp_path, monkeypatch):
    manifest = synthetic_cohort(tmp_path / "cohort", people=10, laughs=1)

    def train(name):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name / "cache"))
        cohort = read_laughs(manifest, copies=1)
        return cohort, train_model(cohort, TrainingPlan(trees=2, permutations=19), tmp_path / name)

    with (
        LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        workers(scheduler=cluster.scheduler_address),
    ):
        remote_cohort, remote = train("remote")
        assert cluster.scheduler.n_tasks >= 3  # features, folds and shuffles
    with threadpool_limits(2):  # a cluster's worker has one
        local_cohort, local = train("local")
    np.testing.assert_allclose(remote_cohort.versions, local_cohort.versions, atol=1e-6)
    assert remote.card.evaluation == local.card.evaluation
