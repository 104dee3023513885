package fake

import (
	"slices"
	"strings"
	"sync"

	"github.com/brianvoe/gofakeit/v6/data"
)

// list is words to choose from. They are ASCII, which every character set holds, and differ in more
// than case. A list is loaded when a column first needs it.
type list struct {
	topic topic
	load  func() []string

	once    sync.Once
	words   []string
	longest int
}

func (l *list) all() []string {
	l.once.Do(func() {
		seen := map[string]bool{}
		for _, word := range l.load() {
			folded := strings.ToLower(word)
			if word != "" && !seen[folded] && !strings.ContainsFunc(word, unsafeInList) {
				seen[folded] = true
				l.words = append(l.words, word)
				l.longest = max(l.longest, len(word))
			}
		}
	})
	return l.words
}

// unsafeInList also keeps out digits, which mark the values that Nth has numbered.
func unsafeInList(r rune) bool {
	return r < ' ' || r > '~' || '0' <= r && r <= '9' || r == '"' || r == '\\'
}

func (l *list) pick(p *Pen) string {
	words := l.all()
	return words[Below(p.about(l.topic), int64(len(words)))]
}

func from(table map[string][]string, key string) func() []string {
	return func() []string { return table[key] }
}

func fields(words string) func() []string {
	return func() []string { return strings.Fields(words) }
}

// plain returns the words that are only letters, in lower case.
func plain(load func() []string) func() []string {
	return func() []string {
		var words []string
		for _, word := range load() {
			if word = strings.ToLower(word); !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
				words = append(words, word)
			}
		}
		return words
	}
}

// paired returns the entries of table[key] whose partner in table[other] is usable too, so that
// a name and its code have the same place in their lists.
func paired(table map[string][]string, key, other string) func() []string {
	return func() []string {
		var words []string
		seen := map[string]bool{}
		for i := range min(len(table[key]), len(table[other])) {
			a, b := table[key][i], table[other][i]
			if !seen[a] && !seen[b] && !strings.ContainsFunc(a+b, unsafeInList) {
				seen[a], seen[b] = true, true
				words = append(words, a)
			}
		}
		return words
	}
}

func stateCodeList() []string {
	// The postal codes also have the District of Columbia and the territories.
	return slices.DeleteFunc(slices.Clone(data.Address["state_abr"]), func(code string) bool {
		return strings.Contains("AS DC FM GU MH MP PW PR VI AE AA AP", code)
	})
}

var (
	firstNames    = &list{topic: firstNameTopic, load: from(data.Person, "first")}
	lastNames     = &list{topic: lastNameTopic, load: from(data.Person, "last")}
	middleNames   = &list{load: from(data.Person, "middle")}
	honorifics    = &list{load: from(data.Person, "prefix")}
	streets       = &list{load: from(data.Address, "street_name")}
	cities        = &list{load: from(data.Address, "city")}
	states        = &list{topic: stateTopic, load: from(data.Address, "state")}
	stateCodes    = &list{topic: stateTopic, load: stateCodeList}
	countries     = &list{topic: countryTopic, load: paired(data.Address, "country", "country_abr")}
	countryCodes  = &list{topic: countryTopic, load: paired(data.Address, "country_abr", "country")}
	currencies    = &list{topic: currencyTopic, load: paired(data.Currency, "long", "short")}
	currencyCodes = &list{topic: currencyTopic, load: paired(data.Currency, "short", "long")}
	languages     = &list{topic: languageTopic, load: paired(data.Languages, "long", "short")}
	languageCodes = &list{topic: languageTopic, load: paired(data.Languages, "short", "long")}
	locales       = &list{load: from(data.Languages, "bcp")}
	companies     = &list{load: from(data.Company, "name")}
	departments   = &list{load: from(data.Job, "level")}
	jobs          = &list{load: from(data.Job, "title")}
	categories    = &list{load: from(data.Product, "category")}
	products      = &list{load: from(data.Product, "name")}
	materials     = &list{load: from(data.Product, "material")}
	qualities     = &list{load: plain(from(data.Product, "adjective"))}
	genres        = &list{load: from(data.Books, "genre")}
	colours       = &list{load: from(data.Colors, "safe")}
	browsers      = &list{load: from(data.Internet, "browser")}
	prepositions  = &list{load: fields("for with from before after in")}
	extensions    = &list{load: fields("pdf png jpg csv txt docx zip json")}
	mediaTypes    = &list{load: fields("text/plain text/html text/csv image/png image/jpeg application/json application/pdf")}
	statuses      = &list{load: fields("active pending new open closed draft done failed")}
	kinds         = &list{load: fields("standard basic custom internal external premium manual other")}
	roles         = &list{load: fields("user member viewer editor owner admin guest")}
	genders       = &list{load: fields("female male other")}
	initials      = &list{load: fields("F M")}
	timeZones     = &list{load: fields(`UTC Europe/London Europe/Paris Europe/Oslo America/New_York America/Chicago
		America/Los_Angeles America/Sao_Paulo Asia/Tokyo Asia/Shanghai Asia/Singapore Africa/Nairobi Australia/Sydney`)}

	// Prose has words of its own, as gofakeit's are not all fit for a file that people review.
	adjectives = &list{load: fields(`active annual approved archived assigned available basic central common complete current custom daily
		default detailed digital direct draft early expected external final first flexible formal full general global initial internal joint
		large latest local main major manual minor mobile monthly new next open optional original partial pending planned primary
		private public quarterly recent regional regular remote revised second secure shared short simple small special standard
		updated weekly`)}
	nouns = &list{load: fields(`account address agenda agreement archive article asset balance batch booking branch budget bundle calendar
		campaign catalog channel chapter chart checklist contract course dashboard delivery design document draft edition entry estimate
		event feature folder forecast form guide index inventory invoice item label layout lesson letter license list manual meeting
		message method milestone model module note offer order outline package page parcel payment permit plan policy portfolio
		profile program project proposal quote receipt record release report request review route sample schedule section service
		session shipment statement summary survey task template ticket timeline topic transfer version workshop`)}
	verbs = &list{load: fields(`add adjust approve archive arrange assign attach check collect compare complete confirm copy create deliver
		describe discuss export extend file finish import include list move open plan prepare present print process publish record
		register renew request reserve review revise save schedule select send share sign sort submit track update upload verify`)}

	// The domains are reserved for examples, so that test mail reaches nobody.
	domains = &list{load: fields("example.com example.org example.net")}
)
