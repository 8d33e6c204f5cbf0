from tests.support.simulation.play import open_play


def test_nothing_is_lost_or_hidden_under_random_faults(database_url, tmp_path):
    with open_play(0, database_url, tmp_path) as play:
        play.run(days=30, fault_chance=0.45)
        assert play.finish() == []
    faults = [
        f"fault: {kind}" for kind in ("kill", "clock", "reload", "restore", "feeds", "channel")
    ]
    seen = ["alerts", "reports", "repeats", "refusals", "bursts owed", "found ill", "found well"]
    assert [name for name in faults + seen if not play.counts[name]] == []
