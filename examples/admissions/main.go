// Admissions says which departments accept a student with eight subject marks. It is a small
// program to try twdb run on, and has one planted fault.
//
//	admissions MATHS PHYSICS CHEMISTRY BIOLOGY COMPUTING HISTORY ECONOMICS ENGLISH
package main

import (
	"fmt"
	"os"
	"strconv"
)

const (
	pass  = 50
	merit = 75
)

type marks struct {
	maths, physics, chemistry, biology, computing, history, economics, english int
}

func main() {
	var m marks
	fields := []*int{&m.maths, &m.physics, &m.chemistry, &m.biology, &m.computing, &m.history, &m.economics, &m.english}
	if len(os.Args) != len(fields)+1 {
		usage()
	}
	lowest := 100
	for i, field := range fields {
		mark, err := strconv.Atoi(os.Args[i+1])
		if err != nil {
			usage()
		}
		*field, lowest = mark, min(lowest, mark)
	}
	if lowest < pass {
		fmt.Println("rejected: not every subject is passed;", resitAdvice(m))
		return
	}
	admit(m)
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: admissions MATHS PHYSICS CHEMISTRY BIOLOGY COMPUTING HISTORY ECONOMICS ENGLISH")
	os.Exit(2)
}

// admit prints the offer of each department in all of whose subjects the student has a merit.
func admit(m marks) {
	if m.maths >= merit && m.physics >= merit {
		if m.english >= merit {
			fmt.Println("engineering: accepted")
		} else {
			fmt.Println("engineering: accepted on condition of an English course")
		}
	}
	if m.chemistry >= merit && m.biology >= merit && m.physics >= merit {
		if m.english >= merit {
			fmt.Println("medicine: accepted")
		} else {
			fmt.Println("medicine: accepted on condition of an English course")
		}
	}
	if m.maths >= merit && m.computing >= merit {
		if m.english >= merit {
			fmt.Println("computing: accepted")
		} else {
			fmt.Println("computing: accepted on condition of an English course")
		}
	}
	if m.history >= merit && m.economics >= merit {
		if m.english >= merit {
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
	if m.maths < pass {
		wait++
	}
	// The planted fault: with maths failed as well, this runs past the last sitting.
	if m.english < pass && m.computing >= merit {
		wait++
	}
	return "resit in " + sittings[wait]
}
