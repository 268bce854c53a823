"""Reservations simulated from the manual's hotel, saved as each vendor would."""

import csv
import zipfile
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import openpyxl
import xlwt

from .models import ROOT
from .simulated_export import simulate

EXAMPLES = ROOT / "docs/examples"
HARBOUR, HARBOUR_RATES = EXAMPLES / "harbour.toml", EXAMPLES / "harbour-rates.csv"
HARBOUR_SEASONS = {"low": "Jan-Apr", "high": "May-Aug", "shoulder": "Sep-Dec"}
GUEST = {"Guest name": "Zq Guestname", "Address": "12 Hiddenstreet", "Card": "4111222233334444"}


class Stay(NamedTuple):
    booked: date
    arrival: date
    nights: int
    rate: float
    cancelled: date | None
    group: bool

    @property
    def departure(self):
        return self.arrival + timedelta(self.nights)

    @property
    def total(self):
        return round(self.rate * self.nights, 2)


@cache
def stays():
    """An eighth of the hotel's rows, of which some last for several nights."""
    rows = simulate(HARBOUR, HARBOUR_RATES)[::8]
    return [
        Stay(booked, night, 1 + n % 3, float(price.split()[0]), gone or None, segment == "Groups")
        for n, (booked, night, _, price, _, gone, segment) in enumerate(rows)
    ]


@cache
def _spelt(day, form):
    return day.strftime(form).upper() if day else ""


def cloudbeds(stay):
    return {
        "Reservation Date": _spelt(stay.booked, "%d/%m/%Y"),
        "Check in Date": _spelt(stay.arrival, "%d/%m/%Y"),
        "Check out Date": _spelt(stay.departure, "%d/%m/%Y"),
        "Nights": stay.nights,
        "Room Number": "101",
        "Accommodation Total": stay.total,
        "Status": "Cancelled" if stay.cancelled else "Checked Out",
        "Cancelation Date": _spelt(stay.cancelled, "%d/%m/%Y"),
    }


def mews(stay):
    return {
        "Created": stay.booked,
        "Arrival": stay.arrival,
        "Departure": stay.departure,
        "Count (nights)": stay.nights,
        "Average rate (nightly)": stay.rate,
        "Total amount": stay.total + 12,
        "Status": "Canceled" if stay.cancelled else "Checked out",
        "Canceled": stay.cancelled,
    }


def opera(stay):
    return {
        "INSERT_DATE": _spelt(stay.booked, "%d-%b-%y"),
        "ARRIVAL": _spelt(stay.arrival, "%d/%m/%y"),
        "DEPARTURE": _spelt(stay.departure, "%d/%m/%y"),
        "NIGHTS": stay.nights,
        "NO_OF_ROOMS": 1,
        "EFFECTIVE_RATE_AMOUNT": stay.rate,
        "SHORT_RESV_STATUS": "CXL" if stay.cancelled else "GTD",
        "CANCELLATION_DATE": _spelt(stay.cancelled, "%d-%b-%y"),
    }


def booking(stay):
    return {
        "Gebucht am": f"{stay.booked} 14:03:59",
        "Anreise": str(stay.arrival),
        "Abreise": str(stay.departure),
        "Zimmer": 1,
        "Preis": f"{stay.total:.4f}",
        "Status": "cancelled_by_guest" if stay.cancelled else "ok",
        "Stornierungsdatum": str(stay.cancelled or ""),
    }


def siteminder(stay):
    return {
        "Booked-on date": _spelt(stay.booked, "%m/%d/%Y"),
        "Check-in": _spelt(stay.arrival, "%m/%d/%Y"),
        "Check-out": _spelt(stay.departure, "%m/%d/%Y"),
        "Total price": f"{stay.total:.2f}".replace(".", ","),
        "Booking status": "Cancelled" if stay.cancelled else "Booked",
        "Cancelled-on date": _spelt(stay.cancelled, "%m/%d/%Y"),
    }


def by_lead_time(stay):
    return {
        "LeadTime": (stay.arrival - stay.booked).days,
        "ArrivalDateYear": stay.arrival.year,
        "ArrivalDateMonth": f"{stay.arrival:%B}   ",
        "ArrivalDateDayOfMonth": stay.arrival.day,
        "StaysInWeekendNights": 1,
        "StaysInWeekNights": stay.nights - 1,
        "ADR": stay.rate,
        "ReservationStatus": "Canceled  " if stay.cancelled else "Check-Out ",
        "ReservationStatusDate": str(stay.cancelled or stay.departure),
    }


def table(vendor, chosen=None):
    """A header and rows, with guests' data that must go no further."""
    rows = [GUEST | vendor(stay) for stay in chosen or stays()]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def save(name, rows, separator=",", encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(path)
    elif path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Sheet1")
        for down, row in enumerate(rows):
            for across, value in enumerate(row):
                sheet.write(down, across, value)
        book.save(str(path))
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(save(path.with_suffix(".csv"), rows), "inner/export.csv")
    else:
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=separator).writerows(rows)
    return path
