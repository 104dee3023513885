package fake

import (
	"strconv"
	"time"
)

// style is one way to write text. It has one of words, mask, write, sentences, email and indexed.
type style struct {
	words *list
	codes *list // takes the place of words in a short column, or stands alone
	mask  string
	// write appends a value. separator joins a number to it where values must differ.
	write     func(p *Pen, b []byte) []byte
	separator byte
	sentences int64
	person    bool
	email     bool
	indexed   special
}

func (f *field) style() style {
	switch last := f.name.last(); {
	case last == "name" || last == "title":
		if s, ok := f.nameStyle(); ok {
			return s
		}
	case last == "code" && len(f.name.words) == 1:
		if s, ok := lookupEnd(f.table, namesOf); ok && s.codes != nil {
			return style{codes: s.codes}
		}
	case isMoment(f.name):
		return f.momentStyle()
	}
	if s, ok := lookup(f.name, styleOf); s.sentences > 0 {
		return f.prose(s.sentences)
	} else if ok {
		return s
	}
	if f.FixedLength {
		return style{mask: codeMask}
	}
	return style{write: writePhrase, separator: ' '}
}

// nameStyle goes by what is named: the word before, as in company_name, or else the table.
func (f *field) nameStyle() (style, bool) {
	if f.name.last() == "title" {
		if s, ok := lookupEnd(f.table, namesOf); ok && s.person {
			return style{words: jobs}, true
		}
		return style{}, false
	}
	head := f.name.head()
	if s, ok := styleOf(head.last() + "name"); ok && head.joined != "" {
		return s, true
	}
	owner := f.table
	if len(head.joined) > 2 && head.joined != "display" {
		owner = head
	}
	return lookupEnd(owner, namesOf)
}

// namesOf returns the style of the names of things.
func namesOf(things string) (style, bool) {
	switch singular(things) {
	case "user", "customer", "person", "people", "employee", "staff", "author", "member", "contact", "student", "teacher",
		"patient", "actor", "artist", "owner", "client", "profile", "player", "driver", "manager", "guest", "sender", "recipient":
		return style{write: writePerson, separator: ' ', person: true}, true
	case "company", "organization", "organisation", "org", "vendor", "supplier", "manufacturer", "publisher", "brand",
		"tenant", "shipper", "store", "account":
		return style{words: companies}, true
	case "product", "item", "part":
		return style{write: writeProduct, separator: ' '}, true
	case "currency":
		return style{words: currencies, codes: currencyCodes}, true
	case "country", "state", "city", "language", "category", "genre", "department", "role", "color", "colour", "tag":
		return styleOf(singular(things))
	}
	return style{}, false
}

func styleOf(word string) (style, bool) {
	if s, ok := personalStyle(word); ok {
		return s, true
	}
	if s, ok := technicalStyle(word); ok {
		return s, true
	}
	switch word {
	case "company", "organization", "organisation", "employer", "vendor", "manufacturer", "publisher", "brand":
		return style{words: companies}, true
	case "department", "division", "team":
		return style{words: departments}, true
	case "category":
		return style{words: categories}, true
	case "genre":
		return style{words: genres}, true
	case "currency", "currencycode":
		return style{codes: currencyCodes}, true
	case "color", "colour":
		return style{words: colours}, true
	case "status", "phase", "stage":
		return style{words: statuses}, true
	case "type", "kind", "mode", "class":
		return style{words: kinds}, true
	case "role":
		return style{words: roles}, true
	case "tag", "tags", "keyword", "keywords", "topic", "word":
		return style{words: nouns}, true
	case "name", "title", "subject", "label", "headline", "caption":
		return style{write: writeTitle, separator: ' '}, true
	case "description", "desc", "comment", "comments", "note", "notes", "message", "summary", "reason", "remarks", "details", "text":
		return style{sentences: 1}, true
	case "body", "content", "bio", "biography", "about", "review":
		return style{sentences: 3}, true
	case "code", "sku", "ref", "reference", "serial":
		return style{mask: codeMask}, true
	case "number", "no", "num", "nr":
		return style{mask: "##########"}, true
	case "isbn", "ean", "barcode":
		return style{mask: "978##########"}, true
	}
	return style{}, false
}

func personalStyle(word string) (style, bool) {
	switch word {
	case "firstname", "givenname", "forename", "first", "fname":
		return style{words: firstNames}, true
	case "lastname", "surname", "familyname", "last", "lname":
		return style{words: lastNames}, true
	case "middlename", "middle":
		return style{words: middleNames}, true
	case "fullname", "realname", "author", "contact", "composer", "owner":
		return style{write: writePerson, separator: ' '}, true
	case "salutation", "honorific":
		return style{words: honorifics}, true
	case "gender", "sex":
		return style{words: genders, codes: initials}, true
	case "job", "jobtitle", "occupation", "profession":
		return style{words: jobs}, true
	case "email", "emailaddress", "mail", "emails":
		return style{email: true}, true
	case "username", "login", "loginname", "nickname", "nick", "handle", "user", "by":
		return style{write: writeLogin, separator: '_'}, true
	case "phone", "phonenumber", "telephone", "tel", "mobile", "fax":
		return style{mask: phoneMask}, true
	case "ssn":
		return style{mask: "9##-##-####"}, true
	case "address", "street", "addr", "addressline":
		return style{write: writeStreet, separator: '/'}, true
	case "city", "town", "location", "district":
		return style{words: cities}, true
	case "state", "province", "region":
		return style{words: states, codes: stateCodes}, true
	case "country", "nationality":
		return style{words: countries, codes: countryCodes}, true
	case "countrycode":
		return style{codes: countryCodes}, true
	case "zip", "zipcode", "postcode", "postalcode":
		return style{mask: "#####"}, true
	case "language":
		return style{words: languages, codes: languageCodes}, true
	case "lang", "languagecode":
		return style{codes: languageCodes}, true
	case "locale":
		return style{words: locales, codes: languageCodes}, true
	case "timezone", "tz":
		return style{words: timeZones}, true
	}
	return style{}, false
}

func technicalStyle(word string) (style, bool) {
	switch word {
	case "uuid", "guid", "id", "uid":
		return style{mask: uuidMask}, true
	case "hash", "checksum", "digest", "password", "passwd", "salt", "token", "secret", "apikey", "signature", "fingerprint":
		return style{mask: hashMask}, true
	case "url", "uri", "website", "homepage", "link", "href", "endpoint":
		return style{write: writeURL, separator: '-'}, true
	case "host", "hostname", "domain", "domainname", "server":
		return style{indexed: special{Unlimited, writeHost}}, true
	case "ip", "ipaddress", "ipaddr":
		return style{indexed: special{1 << 24, writeIPv4}}, true
	case "mac", "macaddress":
		return style{mask: "02:xx:xx:xx:xx:xx"}, true
	case "path", "file", "filename", "attachment":
		return style{write: writeFile, separator: '.'}, true
	case "image", "photo", "picture", "avatar", "icon", "logo", "thumbnail":
		return style{write: writeImage, separator: '?'}, true
	case "mime", "mimetype", "contenttype", "mediatype":
		return style{words: mediaTypes}, true
	case "useragent", "browser":
		return style{words: browsers}, true
	case "slug", "key", "alias", "identifier":
		return style{write: writeSlug, separator: '-'}, true
	case "version":
		return style{indexed: special{Unlimited, writeVersion}}, true
	case "json", "metadata", "settings", "options", "config", "properties", "payload", "attributes", "preferences":
		return style{indexed: special{Unlimited, writeJSON}}, true
	}
	return style{}, false
}

// momentStyle writes times as text, which is how SQLite schemas often keep them.
func (f *field) momentStyle() style {
	layout, stage := time.DateTime, stageOf(f.name)
	if stage == born || f.name.last() == "date" || f.Length > 0 && f.Length < len(layout) {
		layout = time.DateOnly
	}
	return style{separator: '.', write: func(p *Pen, b []byte) []byte {
		return time.Unix(stage.seconds(p), 0).UTC().AppendFormat(b, layout)
	}}
}

// put appends one word of each list, with a separator between them.
func put(p *Pen, b []byte, separator byte, lists ...*list) []byte {
	for i, l := range lists {
		if i > 0 {
			b = append(b, separator)
		}
		b = append(b, l.pick(p)...)
	}
	return b
}

// capitalise puts the words of b[start:] in title case.
func capitalise(b []byte, start int) []byte {
	for i := start; i < len(b); i++ {
		if (i == start || b[i-1] == ' ') && 'a' <= b[i] && b[i] <= 'z' {
			b[i] -= 'a' - 'A'
		}
	}
	return b
}

// appendLetters appends the letters of word in lower case.
func appendLetters(b []byte, word string) []byte {
	for i := range len(word) {
		if c := word[i] | 0x20; 'a' <= c && c <= 'z' {
			b = append(b, c)
		}
	}
	return b
}

func writePerson(p *Pen, b []byte) []byte { return put(p, b, ' ', firstNames, lastNames) }
func writePhrase(p *Pen, b []byte) []byte { return put(p, b, ' ', adjectives, nouns) }
func writeSlug(p *Pen, b []byte) []byte   { return put(p, b, '-', qualities, nouns) }
func writeTitle(p *Pen, b []byte) []byte  { return capitalise(writePhrase(p, b), len(b)) }

func writeProduct(p *Pen, b []byte) []byte {
	return capitalise(put(p, b, ' ', qualities, materials, products), len(b))
}

func writeLogin(p *Pen, b []byte) []byte {
	return appendLetters(append(appendLetters(b, firstNames.pick(p)), '_'), lastNames.pick(p))
}

func writeStreet(p *Pen, b []byte) []byte {
	b = append(strconv.AppendInt(b, p.between(1, 999), 10), ' ')
	return put(p, append(append(b, middleNames.pick(p)...), ' '), ' ', streets)
}

// prose writes up to so many whole sentences, and shorter ones where the column is short.
func (f *field) prose(sentences int64) style {
	const longest, longestShort = 66, 35
	if f.length() < longestShort {
		return style{write: writeTitle, separator: ' '}
	}
	short := f.length() < longest
	sentences = max(1, min(sentences, int64(f.length()/longest)))
	return style{separator: ' ', write: func(p *Pen, b []byte) []byte {
		for range p.between(1, sentences) {
			start := len(b)
			b = writePhrase(p, append(append(b, verbs.pick(p)...), " the "...))
			if b[start] -= 'a' - 'A'; !short {
				b = append(append(append(b, ' '), prepositions.pick(p)...), " the "...)
				b = append(b, nouns.pick(p)...)
			}
			b = append(b, ". "...)
		}
		return b[:len(b)-1]
	}}
}

func writeURL(p *Pen, b []byte) []byte {
	return writeSlug(p, append(append(append(b, "https://"...), domains.pick(p)...), '/'))
}

func writeFile(p *Pen, b []byte) []byte {
	return append(append(writeSlug(p, b), '.'), extensions.pick(p)...)
}

func writeImage(p *Pen, b []byte) []byte { return append(writeURL(p, b), ".png"...) }
