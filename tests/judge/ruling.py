def problems(result):
    return [
        f"{len(result['failed'])} {len(result['sound'])} {len(result['left'])} {len(result['worse'])}"
    ]


def table(results):
    return ""
