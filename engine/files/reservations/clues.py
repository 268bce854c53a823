"""Parts of words, in many languages, that hint at what a column holds.

A clue is too weak to read a column by. It only decides whether to ask about the column, and which
answer to propose.
"""

import re
import unicodedata

from .vendors import key


class Clue:
    """A list of stems. One that ends in a full stop is a whole word: "inn." is not "dinner"."""

    def __init__(self, stems: str) -> None:
        each = [stem.strip() for stem in stems.split(",")]
        self._words = {key(stem) for stem in each if stem.endswith(".")}
        self._stems = [key(stem) for stem in each if not stem.endswith(".")]

    def __call__(self, text: str) -> bool:
        """Tell whether `text` holds one of the stems."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
        words = map(key, re.findall(r"[^\W\d_]+", spaced))
        joined = key(text)
        return any(stem in joined for stem in self._stems) or not self._words.isdisjoint(words)


CANCELLATION = Clue(
    "cancel, no show, cxl, canx, annul, anul, storn, zruš, avbok, avbestil, afbestil, aflyst, "
    "peruttu, peruut, iptal, lemond, otkaz, odwoł, batal, hủy., отмен, аннул, скасов, ακυρ, "
    "キャンセル, 取消, 취소, ยกเลิก, ملغ, בוטל"
)
STATUS = Clue(
    "status, state., statu, stato., estado, état., situa, zustand, stav., stan., tila., durum, "
    "állapot, stare., trạng thái, статус, состояние, стан., κατάσταση, 状態, 状況, "
    "ステータス, 状态, 狀態, 상태, สถานะ"
)
HOTEL = Clue(
    "hotel, hostel, otel., propert, prop., resort, inn., lodge, site., branch, location, building, "
    "venue., haus., house., betrieb, standort, objekt, obiekt, unterkunft, établissement, "
    "establecimiento, alojamiento, propiedad, propriedade, struttura, albergo, pousada, tesis, "
    "szálloda, kohde, anläggning, гостиниц, отель, объект, готель, ξενοδοχ, κατάλυμα, "
    "ホテル, 施設, 酒店, 飯店, 门店, 호텔, โรงแรม"
)
ROOM_COUNT = Clue(
    "rooms, rms., units, qty, quantit, cantidad, anzahl, zimmer, chambres, habitaciones, camere, "
    "quartos, kamers, pokoi, pokoj, szob, huone, oda., rum., номеров, δωμάτια, 室数, 部屋数, 间数, "
    "房间数, 객실수"
)
PRICE = Clue(
    "price, total, amount, revenue, rate., preis, betrag, umsatz, prix, montant, precio, importe, "
    "prezzo, importo, preço, valor, prijs, bedrag, pris, belopp, hinta, cena, kwota, tutar, fiyat, "
    "összeg, стоимость, сумма, цена, τιμή, ποσό, 料金, 金額, 金额, 房费, 요금, 금액"
)
EXTRA_CHARGE = Clue(
    "commis, comis, provision, tax, vat., iva., tva., mwst, fee., deposit, paid, balance, комисси"
)
HARMLESS_HEADING = Clue(
    # Who came.
    "adult, child, infant, bab, kids, guest, person, people, pax, occupants, gender, sex., title, "
    "first name, last name, surname, country, nation, language, vip, loyal, member, repeat, "
    "erwachsen, kinder, gast., gäste, niños, enfant, bambini, crianças, pessoas, dorośli, dzieci, "
    "osob, dospěl, vuxna, aikuis, yetişkin, felnőtt, land., pays., país., paese, kraj., ülke, "
    "взросл, дети, детей, гость, гостей, страна, 大人, 人数, 成人, 성인, "
    # What they bought.
    "meal, board, breakfast, package, product, extra, parking, smok, pet., pets., bed., beds., "
    "view., floor, room type, unit type, categor, kategor, rate plan, rate code, rate., tarif, "
    "promo, verpflegung, frühstück, zimmertyp, zimmerart, pension, régimen, repas, trattamento, "
    "wyżywienie, strava, ateria, pansiyon, ellátás, питание, категория, тип номера, "
    "食事, 部屋タイプ, プラン, 房型, "
    # How they booked and paid.
    "source, channel, origin, agent, agenc, company, market, segment, customer, purpose, device, "
    "pay, paid, card, deposit, guarantee, policy, free., refund, commis, tax, fee., user, creat, "
    "booked by, kanal, kanał, kanava, canal, quelle, zahlung, pago., pagamento, paiement, "
    "источник, канал, оплат, 経路, 渠道, "
    # What the staff wrote.
    "note, remark, comment, request, reason, changes, previous, weekday, day of week"
)
HARMLESS_VALUE = Clue(
    "bb., hb., fb., ro., ai., sc., breakfast, board, inclusive, room only, frühstück, pension, "
    "desayuno, завтрак, single, double, twin, triple, family, suite, standar, superior, deluxe, "
    "king., queen., studio, dbl., sgl., twn., std., doppel, einzel, doble, dupl, doppia, стандарт, "
    "люкс, booking, expedia, airbnb, agoda, direct, direkt, ota., web, phone, walk-in, email, "
    "cash, card, visa., refundable, flexible, leisure, business, male"
)
CHANNEL_NAME = Clue("booking.com, expedia, airbnb, agoda, hotels.com, trip.com, hostelworld, vrbo")
