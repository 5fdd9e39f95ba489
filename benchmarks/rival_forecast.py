"""statsforecast's AutoETS from each origin: rival_forecast.py SERIES.npy HORIZON ORIGIN..."""

import sys
import time

import numpy as np
from statsforecast.models import AutoETS


def main(path: str, horizon: str, *origins: str) -> None:
    series, model = np.load(path), AutoETS(season_length=12)
    model.forecast(series[0], 1)  # whatever it compiles or loads is not counted
    started = time.process_time()
    made = [[model.forecast(y[: int(o)], int(horizon))["mean"] for y in series] for o in origins]
    print(time.process_time() - started)
    np.save(path, made)


if __name__ == "__main__":
    main(*sys.argv[1:])
