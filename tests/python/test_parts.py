import resource

import numpy as np
from numpy.testing import assert_array_equal

import tessera


def test_more_parts_than_open_files_join_in_natural_order(points, tmp_path):
    pieces = np.split(points, range(1, len(points) - 1))
    for number, piece in enumerate(pieces):
        np.save(tmp_path / f"emb_{number}.npy", piece)
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, usual[1]))
    try:
        model = tessera.kmeans(tmp_path, 6)
        predicted = tessera.predict(tmp_path, model)
        assert resource.getrlimit(resource.RLIMIT_NOFILE) == (128, usual[1])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)

    in_memory = tessera.kmeans(points, 6)
    assert_array_equal(model.labels, in_memory.labels)
    assert_array_equal(predicted, in_memory.labels)
    listed = tuple((str(tmp_path / f"emb_{number}.npy"), len(piece)) for number, piece in enumerate(pieces))
    assert model.parts == tessera.Files(tmp_path).parts() == listed
    assert in_memory.parts == ()
