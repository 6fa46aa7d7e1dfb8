"""ProstateX-0000 as pydicom datasets that a test can change and write out."""

import copy
from io import BytesIO
from itertools import count

import numpy as np
from pydicom import dcmread, dcmwrite
from pydicom.uid import generate_uid

T2W, DWI, ADC, HIGH_B, PD, FIRST_PHASE = 4, 6, 7, 8, 9, 10
_uids = count()


def new_uid():
    return generate_uid(entropy_srcs=[str(next(_uids))])


def height_mm(image):
    cosines = np.reshape(image.ImageOrientationPatient, (2, 3))
    return float(np.cross(*cosines) @ np.array(image.ImagePositionPatient))


def pixels(image):
    return np.frombuffer(image.PixelData, "<u2").reshape(image.Rows, image.Columns)


def set_pixels(image, array):
    image.Rows, image.Columns = array.shape[-2:]
    image.BitsStored, image.HighBit = 16, 15
    image.PixelData = np.round(array).astype("<u2").tobytes()


def seconds(image):
    time = image.AcquisitionTime
    return int(time[:2]) * 3600 + int(time[2:4]) * 60 + float(time[4:])


def set_seconds(image, value):
    minutes, rest = divmod(round(value, 4) % 86400, 60)
    image.AcquisitionTime = f"{int(minutes // 60):02}{int(minutes % 60):02}{rest:07.4f}"


def siemens_b(image):
    return int(image[0x0019100C].value)


def drop(image, *keywords):
    for keyword in keywords:
        image.pop(keyword, None)


class EditableStudy:
    """`series` gives, by number, the images of each series: by b-value, and then from the feet up."""

    def __init__(self, files):
        self.series = {number: [dcmread(BytesIO(data)) for data in own] for number, own in files.items()}
        self.after_writing = lambda folder: folder

    @staticmethod
    def files(folder, *, phases=45, half_length_mm=None):
        """The bytes of each series, if wanted cut down to the axial slices about the middle."""
        files = {}
        for series in folder.iterdir():
            number = int(series.name.split(".")[0])
            if number >= FIRST_PHASE + phases or (half_length_mm and number in (3, 5)):
                continue
            headers = {path: dcmread(path, stop_before_pixels=True) for path in series.iterdir()}
            heights = {path: height_mm(header) for path, header in headers.items()}
            middle = np.median(list(heights.values()))
            kept = [path for path in heights if abs(heights[path] - middle) <= (half_length_mm or np.inf)]
            kept.sort(key=lambda path: (number == DWI and siemens_b(headers[path]), heights[path]))
            files[number] = [path.read_bytes() for path in kept]
        return dict(sorted(files.items()))

    @property
    def images(self):
        return [image for images in self.series.values() for image in images]

    @property
    def phases(self):
        return [images for number, images in self.series.items() if FIRST_PHASE <= number < FIRST_PHASE + 45]

    def add(self, number, images, *, later_s=0.0, **values):
        """Copies of `images` as a new series."""
        values = {"SeriesInstanceUID": new_uid(), "SeriesNumber": number} | values
        self.series[number] = self.copies(images, **values)
        for image in self.series[number] if later_s else ():
            set_seconds(image, seconds(image) + later_s)
        return self.series[number]

    @staticmethod
    def copies(images, **values):
        made = copy.deepcopy(list(images))
        for image in made:
            image.update({"SOPInstanceUID": new_uid()} | values)
        return made

    def merge_phases(self):
        """Makes the DCE one series in which only the time tells phases apart, and gives the phases."""
        phases = self.phases
        for number in range(FIRST_PHASE, FIRST_PHASE + len(phases)):
            del self.series[number]
        self.series[FIRST_PHASE] = [image for phase in phases for image in phase]
        for image in self.series[FIRST_PHASE]:
            image.SeriesInstanceUID = phases[0][0].SeriesInstanceUID
            image.SeriesNumber, image.AcquisitionNumber = FIRST_PHASE, 1
        return phases

    def write(self, folder):
        """As `folder/<series number>/<place from 0>.dcm`. Gives the path to analyse."""
        for number, images in self.series.items():
            (folder / str(number)).mkdir(parents=True)
            for place, image in enumerate(images):
                dcmwrite(folder / str(number) / f"{place}.dcm", image)
        return self.after_writing(folder)
