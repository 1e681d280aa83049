"""Domains at which anyone can have a mailbox: free mail, and that of internet providers."""

# By the first label, as many have a domain in each country.
_PROVIDERS = frozenset(
    """
    126 163 abv aim alice aol arcor aruba atlas att bbox bell bellsouth bigpond bluewin blueyonder
    bol btconnect btinternet casema centrum charter chello citromail club-internet cogeco comcast
    comhem cox daum earthlink eircom elisanet email fastmail fastwebnet free freemail freenet
    frontier gazeta getmail gmail gmx googlemail hanmail hetnet hispeed home hotmail icloud ig iinet
    inbox inet interia invitel inwind juno kabelmail kolumbus kpnmail laposte legalmail libero list
    live lycos mac mail mailbox me movistar msn mweb mynet naver netcabo neuf ntlworld o2 onet
    online op optonline optusnet orange outlook pec planet pm poczta post posteo prodigy proton
    protonmail proximus qq rambler rediffmail roadrunner rocketmail rogers sapo saunalahti sbcglobal
    seznam sfr shaw sina sky skynet stofanet sunrise superonline sympatico t-email t-online talktalk
    tdcadsl tele2 telefonica telenet telfort telia telkomsa telus terra tin tiscali tlen ttmail
    tutanota ukr uol upcmail verizon virgilio virginmedia volny wanadoo web windowslive wp xs4all
    xtra yahoo yandex ymail ziggo zoho
    """.split()  # noqa: SIM905
)


def is_free_mail(email: str) -> bool:
    labels = email.rpartition("@")[2].split(".")
    # Not mail.firm.org, but yahoo.co.uk.
    return labels[0] in _PROVIDERS and (len(labels) == 2 or len(labels[1]) <= 3)
