import pytest
from pydicom import Dataset, FileMetaDataset, uid


@pytest.fixture(scope="session")
def image():
    """`image(PatientID="2")` is a tiny MR image."""

    def made(**values):
        dataset = Dataset()
        dataset.file_meta, dataset.preamble = FileMetaDataset(), bytes(128)
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        dataset.update(
            {
                "SOPClassUID": uid.MRImageStorage,
                "SOPInstanceUID": uid.generate_uid(entropy_srcs=[repr(values)]),
                "Modality": "MR",
                "PatientID": "1",
                "StudyInstanceUID": "1.2.3",
                "SeriesInstanceUID": "1.2.3.4",
                "ImagePositionPatient": [0, 0, 0],
                "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
                "PixelSpacing": [1, 1],
                "Rows": 2,
                "Columns": 2,
                "BitsAllocated": 16,
                "BitsStored": 12,
                "PixelRepresentation": 0,
                "PixelData": bytes(8),
            }
            | values
        )
        return dataset

    return made
