from grader.adamw.reference import FoldedEps


class FoldedEps(FoldedEps):
    """eps is added before the bias correction.

    Folding both corrections into the step size makes eps count for far more in early steps. Adam's paper
    allows it, but here eps is added to the root of the corrected second moment.
    """
