"""Published rival models, written against the public `Rule` interface."""

DESIGNED_ON_THESE = (
    "was designed on the late Pleistocene terminations, which flatters its evidence on them even"
    " with wide priors."
)
