// Admissions says which departments accept a student with eight subject marks, which it reads as a
// JSON object. It is a small program to try twdb run on, and has one planted fault.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
)

const (
	pass  = 50
	merit = 75
)

type marks struct {
	Maths, Physics, Chemistry, Biology, Computing, History, Economics, English int
}

func main() {
	var m marks
	if err := json.NewDecoder(os.Stdin).Decode(&m); err != nil {
		log.Fatal(err)
	}
	if min(m.Maths, m.Physics, m.Chemistry, m.Biology, m.Computing, m.History, m.Economics, m.English) < pass {
		fmt.Println("rejected: not every subject is passed;", resitAdvice(m))
		return
	}
	admit(m)
}

// admit prints the offer of each department in all of whose subjects the student has a merit.
func admit(m marks) {
	if m.Maths >= merit && m.Physics >= merit {
		if m.English >= merit {
			fmt.Println("engineering: accepted")
		} else {
			fmt.Println("engineering: accepted on condition of an English course")
		}
	}
	if m.Chemistry >= merit && m.Biology >= merit && m.Physics >= merit {
		if m.English >= merit {
			fmt.Println("medicine: accepted")
		} else {
			fmt.Println("medicine: accepted on condition of an English course")
		}
	}
	if m.Maths >= merit && m.Computing >= merit {
		if m.English >= merit {
			fmt.Println("computing: accepted")
		} else {
			fmt.Println("computing: accepted on condition of an English course")
		}
	}
	if m.History >= merit && m.Economics >= merit {
		if m.English >= merit {
			fmt.Println("law: accepted")
		} else {
			fmt.Println("law: accepted on condition of an English course")
		}
	}
}

// resitAdvice says when a rejected student may try again.
func resitAdvice(m marks) string {
	sittings := []string{"September", "June"}
	wait := 0
	if m.Maths < pass {
		wait++
	}
	// The planted fault: with maths failed as well, this runs past the last sitting.
	if m.English < pass && m.Computing >= merit {
		wait++
	}
	return "resit in " + sittings[wait]
}
