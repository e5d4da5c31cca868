import pytest


@pytest.fixture(scope="session")
def start_cluster():
    """Return a function that starts a Dask cluster on loopback, without a dashboard."""
    from distributed import LocalCluster

    ports = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return lambda workers: LocalCluster(n_workers=workers, threads_per_worker=2, silence_logs=100, **ports)


@pytest.fixture(scope="module")
def cluster(start_cluster):
    with start_cluster(2) as cluster:
        yield cluster
