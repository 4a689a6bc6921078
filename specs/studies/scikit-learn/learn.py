"""A scikit-learn model as a knobwise learner: learn.py TRAIN TEST OUTPUT SEED [MODEL]."""

import sys

import pandas as pd
from sklearn import ensemble


def main(
    train_file: str, test_file: str, output_file: str, seed: str, name: str = "ExtraTreesRegressor"
) -> None:
    train, test = pd.read_csv(train_file), pd.read_csv(test_file)
    model = getattr(ensemble, name)(n_estimators=100, random_state=int(seed))
    model.fit(train[test.columns], train.iloc[:, -1])
    pd.DataFrame({"prediction": model.predict(test)}).to_csv(output_file, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
