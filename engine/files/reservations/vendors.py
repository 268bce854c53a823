"""What vendors call their columns, statuses and segments. All names are compared by `key`."""

import re
import unicodedata
from enum import StrEnum, auto

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def key(text: object) -> str:
    """Reduce text to letters and digits without case or accents, so ArrivalDate is arrival_date.

    Text that has neither, such as a tick or a cross, is kept as it is.
    """
    folded = unicodedata.normalize("NFKD", str(text)).casefold()
    return _NOT_ALPHANUMERIC.sub("", folded) or folded.strip()


class Role(StrEnum):
    """What a column can mean. These are the names that `--column ROLE=NAME` takes."""

    BOOKED = auto()
    LEAD = auto()
    ARRIVAL = auto()
    YEAR = auto()
    MONTH = auto()
    DAY = auto()
    NIGHT = auto()
    DEPARTURE = auto()
    LAST_NIGHT = auto()
    NIGHTS = auto()
    WEEKEND_NIGHTS = auto()
    WEEK_NIGHTS = auto()
    ROOMS = auto()
    ROOM_LIST = auto()
    RATE = auto()
    TOTAL = auto()
    ROOM_TOTAL = auto()
    NIGHT_TOTAL = auto()
    STATUS = auto()
    STATUS_CODE = auto()
    CANCELLED = auto()
    STATUS_DATE = auto()
    SEGMENT = auto()
    HOTEL = auto()
    CURRENCY = auto()
    ID = auto()
    ROOM_TYPE = auto()


def _keys(names: str) -> list[str]:
    return [key(name) for name in names.split(",")]


HEADINGS = {
    Role.BOOKED: _keys(
        "reservation date, booked on, booked-on date, insert_date, created, booking date, "
        "date booked, booked, book date, created on, created at, created date, creation date, "
        "date created, booked at, booked date, reserved on, gebucht am, buchungsdatum, réservé le, "
        "date de réservation, fecha de reserva, reservado el, prenotato il, data di prenotazione, "
        "data prenotazione, reservado em, data da reserva, geboekt op, 申込日, 予約日"
    ),
    Role.LEAD: _keys("lead time, lead days, days in advance"),
    Role.ARRIVAL: _keys(
        "check-in date, check-in, arrival, arrival date, date of arrival, first night, start date, "
        "anreise, arrivée, date d'arrivée, entrada, llegada, fecha de llegada, arrivo, chegada, "
        "aankomst, inchecken, チェックイン日, チェックイン"
    ),
    Role.YEAR: _keys("arrival date year, arrival year"),
    Role.MONTH: _keys("arrival date month, arrival month"),
    Role.DAY: _keys("arrival date day of month, arrival day, arrival date"),
    Role.NIGHT: _keys("stay date, date of stay, night date, night, business date"),
    Role.DEPARTURE: _keys(
        "check-out date, check-out, departure, departure date, date of departure, end date, "
        "abreise, départ, date de départ, salida, fecha de salida, partenza, saída, vertrek, "
        "uitchecken, チェックアウト日, チェックアウト"
    ),
    Role.LAST_NIGHT: _keys("last night"),
    Role.NIGHTS: _keys(
        "nights, count (nights), number of nights, no of nights, # of nights, length of stay, los, "
        "duration (nights), nächte, nuits, noches, notti, noites, nachten, 泊数"
    ),
    Role.WEEKEND_NIGHTS: _keys("stays in weekend nights, no of weekend nights"),
    Role.WEEK_NIGHTS: _keys("stays in week nights, no of week nights"),
    Role.ROOMS: _keys(
        "no_of_rooms, rooms, number of rooms, # of rooms, room count, zimmer, chambres, "
        "habitaciones, camere, quartos, kamers, 室数"
    ),
    Role.ROOM_LIST: _keys("room number, room numbers, room no, space number, zimmernummer"),
    Role.RATE: _keys(
        "average rate (nightly), effective_rate_amount, adr, average daily rate, nightly rate, "
        "daily rate, rate amount, price per night, avg price per room, room rate"
    ),
    Role.TOTAL: _keys(
        "accommodation total, room revenue, share_amount_per_stay, total price, total amount, "
        "total gross amount, booking amount, price, revenue, total, amount, earnings, preis, "
        "gesamtpreis, prix, tarif, precio, prezzo, preço, prijs, 予約合計額"
    ),
    Role.STATUS: _keys(
        "reservation status, resv_status, booking status, status, statut, estado, stato, "
        "is canceled, is cancelled, canceled, cancelled, storniert"
    ),
    Role.STATUS_CODE: _keys("short_resv_status"),
    Role.CANCELLED: _keys(
        "cancelation date, cancellation date, canceled, cancelled, cancel date, cancelled on, "
        "canceled on, cancelled-on date, cancelled at, canceled at, date cancelled, "
        "stornierungsdatum, date d'annulation, fecha de cancelación, data di cancellazione, "
        "data de cancelamento, annuleringsdatum, キャンセル日"
    ),
    Role.STATUS_DATE: _keys("reservation status date, status date"),
    Role.SEGMENT: _keys("market segment, market_code, segment, market segment type"),
    Role.HOTEL: _keys(
        "hotel, property, property name, hotel name, resort, property id, property code, "
        "hotel id, hotel code"
    ),
    Role.CURRENCY: _keys("currency, currency code, währung, devise, moneda, valuta, moeda"),
    Role.ID: _keys(
        "resv_name_id, reservation id, reservation number, reservation no, booking id, "
        "booking number, book number, booking reference, confirmation number, confirmation no, "
        "confirmation code, buchungsnummer, reservierungsnummer, numéro de réservation, "
        "número de reserva, número da reserva, 予約番号"
    ),
    Role.ROOM_TYPE: _keys(
        "room_category_label, room_category, room type, room category, space category, unit type"
    ),
}
"""The headings that are known for each role, best first."""

KNOWN_HEADINGS = frozenset(*names for names in HEADINGS.values())

CHANNELS = {
    "Booking.com": [
        _keys("book number, booked by"),
        _keys("commission %, commission amount, booked by"),
        _keys("reservierungsnummer, gebucht von"),
        _keys("numéro de réservation, réservé par"),
        _keys("número de reserva, reservado por"),
        _keys("número da reserva, reservado por"),
    ],
    "Airbnb": [_keys("listing, earnings")],
    "Expedia": [_keys("reservation id, guest, booking amount, booked on")],
}
"""Sets of headings that together mark a sales channel's export, which has only its own guests."""


class Status(StrEnum):
    STAYED = auto()
    CANCELLED = auto()
    NO_SHOW = "no-show"
    IGNORE = auto()


STATUSES = {
    name: status
    for status, names in {
        Status.STAYED: "ok, confirmed, not confirmed, checked out, check-out, checked in, "
        "check-in, in-house, stayed, departed, arrived, booked, modified, new, reserved, "
        "guaranteed, due in, due out, started, processed, completed, active, not canceled, "
        "not cancelled, past guest, currently hosting, ckot, ckin, bestätigt, abgereist, "
        "ausgecheckt, confirmée, confirmé, confirmada, confirmado, confermata, bevestigd",
        Status.CANCELLED: "cancelled, canceled, cancel, cancellation, cxl, cancelled_by_guest, "
        "cancelled_by_hotel, cancelled_by_booking, canceled by guest, canceled by host, "
        "canceled by you, canceled by airbnb, storniert, storno, annulée, annulé, cancelada, "
        "cancelado, anulada, cancellata, annullata, geannuleerd, キャンセル",
        Status.NO_SHOW: "no show, nosh, nichterscheinen, non-présentation",
        Status.IGNORE: "optional, enquired, enquiry, inquiry, inquired, request, requested, "
        "pending, confirmation pending, waitlist, waitlisted, prospect, tentative, quote, "
        "declined, expired, deleted, void",
    }.items()
    for name in _keys(names)
}

YES = frozenset(_keys("1, true, yes, y, ja, oui, sí, sim, wahr, vrai"))
NO = frozenset(_keys("0, false, no, n, nein, non, não, nee, falsch, faux"))

FIXED_SEGMENT = re.compile(
    "group|grupo|gruppe|contract|corporate|negotiated|wholesal|touroperator|offlineta|crew|"
    "aviation|airline|compl[ei]ment|conference|mice$|^(?:grp|cor|con|neg|who|tour|fit|gov|comp$)"
)
"""Matches the key of a segment whose guests do not pay the posted price."""

PSEUDO_ROOM = re.compile("^p[mfix]$|paymaster|postingmaster|pseudo|dummy|houseaccount")
"""Matches the key of a room type that holds a bill, and no guest."""
