"""The TID 1500 measurement report: a group of measurements for each segment of the SEG."""

from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import EnhancedSRStorage, SegmentationStorage

from ..domain.case import Measured
from ..domain.own_objects import MANUFACTURER
from ..domain.result import NOTICE, Findings, Lesion
from ..domain.version import VERSION
from .header import MODEL_NAME, PRIVATE_SCHEME, Header, item
from .quantities import QUANTITIES, ucum
from .segmentation import CODES
from .segments import Segment
from .series import derived_uid
from .source import Source
from .wording import LIMITS, headline, in_ascii

MM, ML, ONE = ucum("mm"), ucum("mL"), codes.UCUM.NoUnits
PSA = Code("2857-1", "LN", "Prostate specific antigen")
PSA_DENSITY = Code("15325-4", "LN", "Prostate specific antigen density")
TENTH_PERCENTILE = Code("371890005", "SCT", "10th percentile")
SIDES = {"left": codes.SCT.Left, "right": codes.SCT.Right}
REMARKS = Code("C0034375", "UMLS", "Qualitative Evaluations")
SECTOR = Code("SECTOR", PRIVATE_SCHEME, "PI-RADS v2.1 sector (estimated)")
STUDY_SCORE = Code("STUDYSCORE", PRIVATE_SCHEME, "Study score")
SIGNIFICANT = Code("SIGNIFICANT", PRIVATE_SCHEME, "Second opinion: probability of significant cancer")
HIGH_GRADE = Code("HIGHGRADE", PRIVATE_SCHEME, "Second opinion: probability of high grade")

Values = list[tuple[Code, float | None, Code]]


def structured_report(case: Measured, segments: list[Segment], header: Header, source: Source) -> Dataset:
    device = sr.DeviceObserverIdentifyingAttributes(
        derived_uid(MANUFACTURER), MODEL_NAME, manufacturer_name=MANUFACTURER, model_name=MODEL_NAME
    )
    content = sr.MeasurementReport(
        observation_context=sr.ObservationContext(
            observer_device_context=sr.ObserverContext(codes.DCM.Device, device)
        ),
        procedure_reported=codes.DCM.MultiparametricMRIOfProstate,
        imaging_measurements=[_group(case.findings, segment, header, source) for segment in segments],
        title=codes.DCM.ImagingMeasurementReport,
    )
    remarks = sr.ContainerContentItem(REMARKS, False, relationship_type="CONTAINS")
    texts = (NOTICE, headline(case.findings), *case.warnings, LIMITS)
    remarks.ContentSequence = sr.ContentSequence(
        [sr.TextContentItem(codes.DCM.Comment, in_ascii(t), "CONTAINS") for t in texts]
    )
    content[0].ContentSequence.append(remarks)

    seg = item(
        ReferencedSOPClassUID=SegmentationStorage, ReferencedSOPInstanceUID=header.uid("segmentation", 1)
    )
    evidence = [
        item(SeriesInstanceUID=source.first.SeriesInstanceUID, ReferencedSOPSequence=source.references),
        item(SeriesInstanceUID=header.uid("segmentation"), ReferencedSOPSequence=[seg]),
    ]
    dataset = header.new(
        "measurements",
        EnhancedSRStorage,
        Modality="SR",
        ContentDate=None,
        CompletionFlag="COMPLETE",
        VerificationFlag="UNVERIFIED",
        PreliminaryFlag="PRELIMINARY",
        ReferencedPerformedProcedureStepSequence=[],
        PerformedProcedureCodeSequence=[],
        CurrentRequestedProcedureEvidenceSequence=[
            item(StudyInstanceUID=source.first.StudyInstanceUID, ReferencedSeriesSequence=evidence)
        ],
        CodingSchemeIdentificationSequence=[
            item(CodingSchemeDesignator=PRIVATE_SCHEME, CodingSchemeName=MODEL_NAME)
        ],
    )
    dataset.update(content[0])
    return dataset


def _group(
    findings: Findings, segment: Segment, header: Header, source: Source
) -> sr.VolumetricROIMeasurementsAndQualitativeEvaluations:
    measurements = _measurements([(codes.SCT.Volume, round(segment.mask.volume_ml, 3), ML)])
    site, places = sr.FindingSite(codes.SCT.Prostate), []
    if segment.kind == "gland":
        measurements += _gland_measurements(findings)
    if lesion := segment.lesion:
        measurements += _lesion_measurements(lesion)
        site = sr.FindingSite(CODES[lesion.zone][1], SIDES[lesion.side])
        places = [sr.QualitativeEvaluation(SECTOR, Code(lesion.sector, PRIVATE_SCHEME, lesion.sector))]
    return sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
        tracking_identifier=sr.TrackingIdentifier(header.uid("segment", segment.label), segment.label),
        referenced_segment=sr.ReferencedSegment(
            SegmentationStorage,
            header.uid("segmentation", 1),
            segment.number,
            source_series=sr.SourceSeriesForSegmentation(source.first.SeriesInstanceUID),
        ),
        finding_type=CODES[segment.kind][1],
        finding_sites=[site],
        algorithm_id=sr.AlgorithmIdentification(MODEL_NAME, VERSION),
        measurements=measurements,
        qualitative_evaluations=places,
    )


def _gland_measurements(findings: Findings) -> list[sr.Measurement]:
    size = findings.gland_diameters_mm
    return _measurements(
        [
            (codes.SCT.Width, size and size.transverse, MM),
            (codes.DCM.Height, size and size.anteroposterior, MM),
            (codes.SCT.Length, size and size.craniocaudal, MM),
            (PSA, findings.psa_ng_ml, ucum("ng/mL")),
            (PSA_DENSITY, findings.psa_density_ng_ml2, ucum("ng/mL2")),
            (STUDY_SCORE, findings.score, ONE),
        ]
    )


def _lesion_measurements(lesion: Lesion) -> list[sr.Measurement]:
    opinion, adc = lesion.second_opinion, QUANTITIES["adc"]
    plain: Values = [
        (codes.SCT.LongAxis, lesion.longest_axial_mm, MM),
        (Code("246262008", "SCT", "Score"), lesion.score, ONE),
        (SIGNIFICANT, opinion and opinion.significant, ONE),
        (HIGH_GRADE, opinion and opinion.high_grade, ONE),
    ]
    return [
        *_measurements(plain),
        *_measurements([(adc.code, lesion.adc_mean_um2_s, adc.unit)], codes.SCT.Mean),
        *_measurements([(adc.code, lesion.adc_p10_um2_s, adc.unit)], TENTH_PERCENTILE),
    ]


def _measurements(values: Values, derivation: Code | None = None) -> list[sr.Measurement]:
    """Of the values that are known."""
    known = [(name, value, unit) for name, value, unit in values if value is not None]
    return [sr.Measurement(name, value, unit, derivation=derivation) for name, value, unit in known]
