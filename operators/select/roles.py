"""The roles that a series can get, and what each is called in a message."""

ROLES = {
    "t2w": "T2w",
    "dwi": "DWI",
    "adc": "ADC map",
    "highb": "high-b image",
    "dce": "DCE",
    "t1": "images for T1",
    "echoes": "multi-echo images",
    "t2": "T2 map",
    "ktrans": "Ktrans map",
    "kep": "kep map",
    "ve": "ve map",
    "augc90": "AUGC90 map",
    "spectroscopy": "spectroscopy",
}
