import numpy as np
import pandas as pd
from trapped_tables import analysed

from foldwise_core.questions.why.cluster_profiles import profile_clusters
from foldwise_core.tasks import Task


def test_a_group_between_two_others_is_described_and_noise_is_not():
    random = np.random.default_rng(0)
    spend = random.normal(np.repeat([10, 30, 50], 100))
    frame = pd.DataFrame({"spend": spend, "twice": 2 * spend, "noise": random.normal(size=300)})
    run = analysed(frame, ("kmeans",), targets=(), task=Task.CLUSTERING, clusters=3)
    profiles = profile_clusters(run.people, run.predictions("kmeans"))
    said = sorted(profile.description.split(" is ")[1].split(" (")[0] for profile in profiles)
    assert said == ["high", "in the middle", "low"]
    assert not any("noise" in profile.description for profile in profiles)
