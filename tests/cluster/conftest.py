from fixtures import cluster, lab, pytest_runtest_makereport  # noqa: F401
