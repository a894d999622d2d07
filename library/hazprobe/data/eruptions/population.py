"""Which volcanoes a model is fitted to. The quiet ones matter as much as those that erupted."""

import math
from collections.abc import Sequence

from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.eruptions.intake import DropReason
from hazprobe.data.names import label_key, plain_id, type_key
from hazprobe.errors import InputError
from hazprobe.inputs.eruptions.catalogue import AnySizeOptions
from hazprobe.inputs.eruptions.counts import Span
from hazprobe.wording import quoted


class Population:
    """Volcanoes are given by their indices into the catalogue's `records`."""

    def __init__(
        self, catalogue: Catalogue, options: AnySizeOptions, periods: Sequence[Span], later: Span | None
    ) -> None:
        self._catalogue, self._options = catalogue, options
        has_list, has_size = catalogue.volcano_rows is not None, options.population_size is not None
        if has_list and has_size:
            raise InputError.at(
                "catalogue.population_size", "stands in for a volcano list. Give one or the other"
            )
        self.selected = not (has_list or has_size) or options.population == "erupted"
        """Whether membership depends on having erupted."""
        if self.selected and options.population == "listed" and not catalogue.is_lameve:
            raise InputError.at(
                "volcanoes",
                f"{catalogue.listing.name} lacks the volcanoes that never erupted, and without them every "
                "rate would be too high. Upload the volcano list as volcanoes, or give "
                "catalogue.population_size",
            )
        outsiders = dict.fromkeys(
            range(len(catalogue.listed), len(catalogue.records)), DropReason.UNLISTED_VOLCANO
        )
        if self.selected:
            quiet = set(catalogue.listed) - self._erupted(periods, later)
            outsiders |= dict.fromkeys(quiet, DropReason.FIRST_ERUPTED_LATER)
        other_types = self._of_other_types(options.volcano_types) if options.volcano_types else []
        outsiders |= dict.fromkeys(other_types, DropReason.OTHER_TYPE)
        self.asked_for = self._asked_for() if options.include_ids else set()
        self.idle_options = []
        """A sentence for each option that changed nothing."""
        if options.volcano_types and not other_types:
            self.idle_options.append(
                "catalogue.volcano_types has no effect: every volcano is of these types."
            )
        if self.asked_for and self.asked_for.isdisjoint(outsiders) and not has_size:
            self.idle_options.append(
                "catalogue.include_ids has no effect: these volcanoes are in the population anyway."
            )
        self.outsiders = {volcano: why for volcano, why in outsiders.items() if volcano not in self.asked_for}
        """Why an eruption would not count, at each volcano that is no member."""
        self.members = [volcano for volcano in catalogue.listed if volcano not in self.outsiders]
        if not self.members and not has_size:
            raise InputError.at("catalogue", "these options leave no volcano in the population")

    def _erupted(self, periods: Sequence[Span], later: Span | None) -> set[int | None]:
        """A forecast must not know which volcanoes will erupt.

        Nor does an `erupted` population look past its record, or the same periods would give another result
        with each new release of the catalogue.
        """
        options, any_size = self._options, self._options.population == "listed"
        before = later.start if later else math.inf if any_size else max(period.end for period in periods) + 1
        return {
            volcano
            for volcano, year, size, flaw, _ in self._catalogue.eruptions_by(
                options.scale, options.include_uncertain
            )
            if flaw is None and (any_size or options.counts(size)) and (year is None or year < before)
        }

    def _of_other_types(self, types: Sequence[str]) -> list[int]:
        catalogue = self._catalogue
        if "type" not in catalogue.listing:
            raise InputError.at(
                "catalogue.volcano_types",
                f"{catalogue.listing.name} has no column of volcano types. Upload a volcano list that has "
                "one, or name the column in catalogue.columns",
            )
        keys = {text: type_key(text) for text in {record.type for record in catalogue.records} if text}
        for index, name in enumerate(types):
            if type_key(name) not in keys.values():
                shortest = {keys[text]: text for text in sorted(keys, key=lambda text: (-len(text), text))}
                raise InputError.at(
                    f"catalogue.volcano_types[{index}]",
                    f"no volcano is a {quoted(name)}. The types are "
                    f"{', '.join(sorted(shortest.values())[:50])}",
                )
        wanted = set(map(type_key, types))
        return [
            each for each in catalogue.listed if keys.get(catalogue.records[each].type or "") not in wanted
        ]

    def _asked_for(self) -> set[int]:
        catalogue, found = self._catalogue, set()
        listed = zip(catalogue.listed, catalogue.records, strict=False)
        by_id = {label_key(record.id or record.name or ""): volcano for volcano, record in listed}
        for index, identifier in enumerate(self._options.include_ids):
            if (volcano := by_id.get(label_key(plain_id(identifier)))) is None:
                raise InputError.at(
                    f"catalogue.include_ids[{index}]",
                    f"{catalogue.listing.name} has no volcano with the id {quoted(identifier)}",
                )
            found.add(volcano)
        return found
