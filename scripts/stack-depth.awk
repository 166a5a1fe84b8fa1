# Finds an image's deepest chain of calls, and fails if that overflows its stack_size.
#   objdump -td --no-show-raw-insn IMAGE | awk -f stack-depth.awk linker/calls.txt -

function die(message) {
    print "stack check: " message > "/dev/stderr"
    exit 1
}

function from_hex(digits,    value, i) {
    for (i = 1; i <= length(digits); i++)
        value = 16 * value + index("0123456789abcdef", substr(digits, i, 1)) - 1
    return value
}

# Functions are known by address, since static ones may share a name.
function depth(f,    targets, count, i, callee, below, deepest) {
    if (f in known)
        return known[f]
    if (f in on_path)
        die(name[f] " is recursive, so its stack has no bound")
    if (f in variable_frame)
        die(name[f] " has a frame of unknown size")
    if (f in goes_indirect && !(name[f] in declared))
        die(name[f] " calls through a register: list its targets in linker/calls.txt")
    on_path[f] = 1
    count = split(jumps[f] " " declared_targets(name[f]), targets, " ")
    for (i = 1; i <= count; i++) {
        callee = owner[targets[i]]
        if (callee == f || name[callee] in roots)
            continue
        below = depth(callee)
        if (below > deepest) {
            deepest = below
            next_on_chain[f] = callee
        }
    }
    delete on_path[f]
    return known[f] = frame[f] + deepest
}

function declared_targets(caller,    names, count, i, list) {
    count = caller in declared ? split(declared[caller], names, " ") : 0
    for (i = 3; i <= count; i++)
        list = list " " address_of[names[i]]
    return list
}

FILENAME != "-" {
    for (i = 2; $1 == "root" && i <= NF; i++)
        roots[$i] = 1
    if ($1 == "interrupt")
        handler = $2
    if ($1 == "indirect")
        declared[$2] = $0
    next
}

/^[0-9a-f]+ .* F \./ {
    sub(/^0+/, "", $1)
    name[$1] = $NF
    address_of[$NF] = address_of[$NF] " " $1
}

/^[0-9a-f]+ .*\*ABS\*.* stack_size$/ { budget = from_hex($1) }

/^ *[0-9a-f]+:\t/ {
    address = substr($1, 1, length($1) - 1)
    if (address in name)
        current = address
    owner[address] = current
    if ($2 ~ /^addi?$/ && $3 ~ /^sp,sp,-[0-9]+$/)
        frame[current] += substr($3, 8)
    else if ($2 ~ /^(add|sub)$/ && $3 ~ /^sp,sp,[a-z]/)
        variable_frame[current] = 1
    else if ($2 ~ /^[jb]/ && $NF ~ /^</) {
        target = $(NF - 1)
        sub(/.*,/, "", target)
        jumps[current] = jumps[current] " " target
        if ($2 ~ /^jal/ && target == current)
            calls_itself[current] = 1
    } else if ($2 == "jalr" || ($2 == "jr" && $3 != "t0"))
        goes_indirect[current] = 1
}

END {
    for (f in calls_itself)
        on_path[f] = 1
    for (f in name) {
        if (name[f] == handler)
            interrupt_depth = depth(f)
        else if (name[f] in roots && depth(f) > worst) {
            worst = depth(f)
            first = f
        }
    }
    if (first == "")
        die("no root function was found")
    for (f = first; f != ""; f = next_on_chain[f])
        chain = chain " " name[f] "(" frame[f] + 0 ")"
    chain = chain " " handler "(" interrupt_depth ")"
    worst += interrupt_depth
    if (worst > budget)
        die("the stack budget of " budget " bytes is exceeded, at " worst ":" chain)
    print worst, "of", budget, "bytes:" chain
}
