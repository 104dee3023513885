package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed opens a file that has no name until link is called, and so leaves nothing behind
// if the process is killed. Not every file system has them.
func createUnnamed(name string) (file *os.File, link func() error) {
	fd, err := unix.Open(filepath.Dir(name), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, nil
	}
	file = os.NewFile(uintptr(fd), name)
	handle := "/proc/self/fd/" + strconv.Itoa(fd)
	if _, err := os.Lstat(handle); err != nil {
		_ = file.Close()
		return nil, nil
	}
	return file, func() error {
		if err := unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
			return &os.PathError{Op: "link", Path: name, Err: err}
		}
		return nil
	}
}
