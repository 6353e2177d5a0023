"""Fits a 100-tree forest to windows, and writes the class and its probability for each test window."""
import sys

import numpy
from sklearn.ensemble import RandomForestClassifier

width = int(sys.argv[3])
taught = numpy.fromfile(sys.argv[1], dtype="<f4").reshape(-1, width + 1)
tested = numpy.fromfile(sys.argv[2], dtype="<f4").reshape(-1, width)
forest = RandomForestClassifier(100, n_jobs=2, random_state=1).fit(numpy.nan_to_num(taught[:, 1:]), taught[:, 0])
for shares in forest.predict_proba(numpy.nan_to_num(tested)):
    print(int(forest.classes_[shares.argmax()]), shares.max())
