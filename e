/dev/fd/3: line 48: ./twdb: No such file or directory
