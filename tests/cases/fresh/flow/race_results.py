# try/except/else/finally: retries in loops, nested handlers, the name after `as`, and clean-up that fails.
"""Results of a village fun run, as the marshals type them in."""


# expect: ok
def finish_seconds(clock: str) -> int | None:
    try:
        minutes, seconds = clock.split(":")
        return 60 * int(minutes) + int(seconds)
    except ValueError:
        return None


# expect: abort value
# witness: lap_seconds("95")
def lap_seconds(clock: str) -> int | None:
    minutes, seconds = clock.split(":")
    try:
        return 60 * int(minutes) + int(seconds)
    except ValueError:
        return None


# expect: ok
def first_legible_bib(guesses: list[str]) -> int:
    for guess in guesses:
        try:
            bib = int(guess)
        except ValueError:
            continue
        break
    else:
        bib = -1
    return bib


# expect: abort unbound
# witness: first_legible_age(["n/a"])
def first_legible_age(guesses: list[str]) -> int:
    if not guesses:
        return -1
    for guess in guesses:
        try:
            age = int(guess)
        except ValueError:
            continue
        break
    return age


# expect: ok
def check_distance(typed: str) -> str:
    problem = None
    try:
        float(typed)
    except ValueError as error:
        problem = error
    return "fine" if problem is None else f"rejected: {problem}"


# expect: abort none
# witness: check_climb("120")
def check_climb(typed: str) -> str:
    problem = None
    try:
        float(typed)
    except ValueError as error:
        problem = str(error)
    return problem.capitalize()


# expect: ok
def runner_name(entries: dict[int, str], late_entries: list[str], bib: int) -> str:
    try:
        try:
            return entries[bib]
        except KeyError:
            return late_entries[bib - 900]
    except IndexError:
        return "unknown runner"


# expect: abort index
# witness: runner_club({}, [], 900)
def runner_club(clubs: dict[int, str], late_clubs: list[str], bib: int) -> str:
    try:
        return clubs[bib]
    except KeyError:
        return late_clubs[bib - 900]
    except IndexError:
        return "unattached"


# expect: ok
def record_finish(on_course: set[int], times: dict[int, int], bib: int, typed: str) -> bool:
    try:
        times[bib] = int(typed)
    except ValueError:
        return False
    else:
        return times[bib] > 0
    finally:
        on_course.discard(bib)


# expect: abort key
# witness: record_retirement(set(), {}, 7, "3")
def record_retirement(on_course: set[int], last_post: dict[int, int], bib: int, typed: str) -> bool:
    try:
        last_post[bib] = int(typed)
        return True
    except (KeyError, ValueError):
        return False
    finally:
        on_course.remove(bib)
