from fixtures import cluster, lab, private_folders, pytest_runtest_makereport  # noqa: F401
