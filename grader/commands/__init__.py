"""One module for each command. Its `run(arguments)` returns the exit status."""

from argparse import Namespace

from grader.options import Options, new_seed


def options_from(arguments: Namespace, must_confine: bool = False) -> Options:
    tiers = [tier.strip().upper() for given in getattr(arguments, "tier", ()) for tier in given.split(",")]
    return Options(
        exercise=arguments.exercise,
        config=arguments.config,
        checks=arguments.checks,
        mutants=arguments.mutants,
        form=arguments.form,
        tiers=tuple(tiers),
        seed=new_seed() if arguments.seed is None else arguments.seed,
        must_confine=must_confine and not arguments.allow_unconfined,
        run_as=getattr(arguments, "run_as", None),
    )
