"""Profiles that were saved in version 3 of the format keep opening."""

from support import SOURCE, Case, sums

SAMPLES = SOURCE / "tests/samples"


class Version3(Case):
    def test_zones_have_the_figures_of_the_profile_that_they_were_saved_from(self):
        saved, original = (
            self.report(SAMPLES / f"{name}.lapse") for name in ("v3-zones", "v1-saved")
        )
        self.assertEqual(sums(saved)["parse"], (3, 11_000_000, 14_000_000))
        for key in ("zones", "edges", "elapsed"):
            self.assertEqual(saved[key], original[key])

    def test_each_event_keeps_its_unit(self):
        for event, unit, total in (("Ir", "instructions", 900), ("D1mr", "D1mr", 8)):
            report = self.report(SAMPLES / "v3-events.lapse", "--event", event)
            self.assertEqual((report["unit"], sums(report)["main"][2]), (unit, total))

    def test_labels_messages_and_named_frames_are_kept(self):
        report = self.report(SAMPLES / "v3-labels.lapse")
        self.assertEqual([call["text"] for call in report["slow_calls"]], ["GET /x"])
        self.assertIn([None, -5, 2**64 - 1], [each["open_value"] for each in report["threads"]])
        self.assertEqual([each["text"] for each in report["messages"]], ["started", "GET /x"])
        physics = {"name": "physics", "count": 12, "mean": 6_666_666, "max": 23_000_000}
        self.assertEqual(report["frame_sets"], [physics])
