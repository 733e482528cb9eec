//! Names of the standard libraries. In a folder of solutions, `queue.py` and `Stack.java` are more
//! likely other solutions than something that a source means to use.

use crate::program::references::Syntax;

const PYTHON: &str = "abc argparse array ast asyncio atexit base64 bdb binascii bisect \
    builtins bz2 cProfile calendar cmath cmd code codecs codeop collections colorsys \
    compileall concurrent configparser contextlib contextvars copy copyreg csv ctypes curses \
    dataclasses datetime dbm decimal difflib dis doctest email encodings ensurepip enum errno \
    faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath \
    getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib \
    importlib inspect io ipaddress itertools json keyword linecache locale logging lzma \
    mailbox marshal math mimetypes mmap modulefinder multiprocessing netrc ntpath nturl2path \
    numbers opcode operator optparse os pathlib pdb pickle pickletools pkgutil platform \
    plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc \
    pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy \
    sched secrets select selectors shelve shlex shutil signal site smtplib socket socketserver \
    sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct \
    subprocess symtable sys sysconfig syslog tabnanny tarfile tempfile termios textwrap this \
    threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty \
    turtle turtledemo types typing unicodedata unittest urllib uuid venv warnings wave weakref \
    webbrowser wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";
/// Those that solutions commonly use without an import of their own.
const JAVA: &str = "ArrayDeque ArrayList Arrays BigDecimal BigInteger BitSet Boolean \
    BufferedReader BufferedWriter Calendar Character Collection Collections Comparator \
    Currency Date Deque Dictionary Double File Formatter HashMap HashSet Hashtable Integer \
    Iterator LinkedHashMap LinkedHashSet LinkedList List Long Map Math Number Object Objects \
    Optional Path Point PrintWriter PriorityQueue Queue Random Reader Scanner Set Stack Stream \
    String StringBuffer StringBuilder StringTokenizer System Thread Timer TreeMap TreeSet \
    Vector Writer";

pub(super) fn is_standard(syntax: Syntax, name: &str) -> bool {
    let names = match syntax {
        Syntax::Python => PYTHON,
        Syntax::Java => JAVA,
        _ => return false,
    };
    names.split(' ').any(|standard| standard == name)
}
