"""What `explain` says of a log."""

from numba_bootstrap._explain.cases import find_cases


def faults_of_the_set_up(log):
    return [case for case in find_cases([log]) if case.is_setup]


def misreading(stock, with_import=None):
    """What is wrong with its answer for a run that has failed stock; empty if nothing is.

    `with_import` is the log of the same run with the import, where that fails too.
    """
    found = faults_of_the_set_up(stock)
    if stock.strip() and not found:  # a crash may leave no log
        return f"`explain` finds no fault of the set-up in:\n{stock[-2500:]}"
    remaining = {case.fault for case in faults_of_the_set_up(with_import or "")}
    promised = [case.fault.code for case in found if case.is_repaired and case.fault in remaining]
    return f"`explain` says that the import repairs {promised}, in vain" if promised else ""
