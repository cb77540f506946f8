"""Starts the agent, as a worker, to measure a suite, or to answer one question about a project."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 10) or sys.implementation.name != "cpython":
        sys.exit("it is " + sys.implementation.name + " " + sys.version.split()[0])
    # Whatever the subject imports, it must not find the agent's folder on its path.
    import testsmith_agent  # noqa: F401

    del sys.path[0]
    if sys.argv[1] == "serve":
        from testsmith_agent.worker import serve

        serve(sys.argv[2])
    elif sys.argv[1] == "measure":
        from testsmith_agent.measure.steps import main

        main(sys.argv[2])
    else:
        from testsmith_agent.questions import answer

        answer()
