"""What vendors call their columns, statuses and segments. All are compared by `key`."""

import re
import unicodedata
from enum import StrEnum, auto


def key(text: object) -> str:
    """Letters and digits alone, without case or accents: ArrivalDate is arrival_date."""
    letters = unicodedata.normalize("NFKD", str(text)).casefold()
    return "".join(letter for letter in letters if letter.isalnum())


class Role(StrEnum):
    BOOKED = auto()
    LEAD = auto()
    ARRIVAL = auto()
    YEAR = auto()
    MONTH = auto()
    DAY = auto()
    NIGHT = auto()
    DEPARTURE = auto()
    NIGHTS = auto()
    WEEKEND_NIGHTS = auto()
    WEEK_NIGHTS = auto()
    ROOMS = auto()
    ROOM_LIST = auto()
    RATE = auto()
    TOTAL = auto()
    STATUS = auto()
    STATUS_CODE = auto()
    CANCELLED = auto()
    STATUS_DATE = auto()
    SEGMENT = auto()
    HOTEL = auto()
    CURRENCY = auto()


def _keys(names: str) -> list[str]:
    return [key(name) for name in names.split(",")]


HEADINGS = {
    Role.BOOKED: _keys(
        "reservation date, booked on, booked-on date, insert_date, created, booking date, "
        "date booked, booked, book date, created on, created at, created date, creation date, "
        "gebucht am, réservé le, date de réservation, fecha de reserva, reservado el, "
        "prenotato il, data di prenotazione, reservado em, data da reserva, geboekt op"
    ),
    Role.LEAD: _keys("lead time, lead days, days in advance"),
    Role.ARRIVAL: _keys(
        "check-in date, check-in, arrival, arrival date, date of arrival, anreise, arrivée, "
        "entrada, llegada, arrivo, chegada, aankomst, inchecken"
    ),
    Role.YEAR: _keys("arrival date year, arrival year"),
    Role.MONTH: _keys("arrival date month, arrival month"),
    Role.DAY: _keys("arrival date day of month, arrival day"),
    Role.NIGHT: _keys("stay date, date of stay, night date, night, business date"),
    Role.DEPARTURE: _keys(
        "check-out date, check-out, departure, departure date, abreise, départ, salida, "
        "partenza, saída, vertrek, uitchecken"
    ),
    Role.NIGHTS: _keys(
        "nights, count (nights), number of nights, no of nights, length of stay, los"
    ),
    Role.WEEKEND_NIGHTS: _keys("stays in weekend nights, no of weekend nights"),
    Role.WEEK_NIGHTS: _keys("stays in week nights, no of week nights"),
    Role.ROOMS: _keys(
        "no_of_rooms, rooms, number of rooms, room count, zimmer, chambres, habitaciones, "
        "camere, quartos, kamers"
    ),
    Role.ROOM_LIST: _keys("room number, room numbers"),
    Role.RATE: _keys(
        "average rate (nightly), effective_rate_amount, adr, average daily rate, nightly rate, "
        "daily rate, rate amount, price per night, avg price per room, room rate"
    ),
    Role.TOTAL: _keys(
        "accommodation total, room revenue, total price, total amount, price, revenue, total, "
        "amount, preis, prix, tarif, precio, prezzo, preço, prijs"
    ),
    Role.STATUS: _keys(
        "reservation status, resv_status, booking status, status, statut, estado, stato, "
        "is canceled, is cancelled"
    ),
    Role.STATUS_CODE: _keys("short_resv_status"),
    Role.CANCELLED: _keys(
        "cancelation date, cancellation date, canceled, cancelled, cancel date, cancelled on, "
        "canceled on, cancelled-on date, cancelled at, date cancelled, stornierungsdatum, "
        "date d'annulation, fecha de cancelación, data di cancellazione, data de cancelamento, "
        "annuleringsdatum"
    ),
    Role.STATUS_DATE: _keys("reservation status date, status date"),
    Role.SEGMENT: _keys("market segment, market_code, segment, market segment type"),
    Role.HOTEL: _keys("hotel, property, property name, hotel name, resort, property id"),
    Role.CURRENCY: _keys("currency, currency code, währung, devise, moneda, valuta, moeda"),
}
"""For each role, best first."""

MEANINGS = {
    Role.BOOKED: "the date booked",
    Role.ARRIVAL: "the date of arrival",
    Role.DEPARTURE: "the date of departure",
    Role.TOTAL: "the stay's price",
}


class Status(StrEnum):
    STAYED = auto()
    CANCELLED = auto()
    NO_SHOW = "no-show"
    IGNORE = auto()


STATUSES = {
    name: status
    for status, names in {
        Status.STAYED: "ok, confirmed, not confirmed, checked out, check-out, checked in, "
        "check-in, in-house, stayed, departed, arrived, booked, modified, reserved, guaranteed, "
        "due in, due out, started, processed, completed, active, not canceled, ckot, ckin, 0, "
        "false, no, bestätigt, confirmée, confirmada, confermata",
        Status.CANCELLED: "cancelled, canceled, cancel, cancellation, cxl, cancelled_by_guest, "
        "cancelled_by_hotel, cancelled_by_booking, 1, true, yes, storniert, annulée, annulé, "
        "cancelada, cancelado, cancellata, geannuleerd",
        Status.NO_SHOW: "no show, nosh, nichterscheinen, non-présentation",
        Status.IGNORE: "optional, enquired, enquiry, inquiry, requested, waitlist, waitlisted, "
        "prospect, tentative, quote, deleted, void",
    }.items()
    for name in _keys(names)
}

FIXED_SEGMENT = re.compile(
    "group|grupo|gruppe|contract|corporate|negotiated|wholesal|touroperator|offlineta|crew|"
    "aviation|airline|compl[ei]ment|conference|mice$|^(?:grp|cor|con|neg|who|tour|fit|gov|comp$)"
)
"""Segments whose guests do not pay the posted price."""
