from hypothesis import HealthCheck, settings

# The first example of a test may compile kernels, so no example has a deadline.
settings.register_profile(
    "quick",
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "deep", settings.get_profile("quick"), max_examples=3000, derandomize=False
)
settings.load_profile("quick")
