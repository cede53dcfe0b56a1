# Compiles each project in turn. $0 is the compiler, and each argument after the first names a file
# of its arguments. If the solution uses packages, which are not here, $1 is the file with Main, and
# any other that names something missing is left out, since the bot may well do without it.
main=$1
shift
: >agon-left-out
for step; do
    until dotnet "$0" "@$step.rsp" >agon-log; do
        sed -nE 's#^(\./)?(.*)\([0-9,]+\): error CS(0012|0103|0234|0246|1069):.*#"./\2"#p' agon-log | grep -Fxf - "$step.rsp" >agon-lacking
        if [ -z "$main" ] || [ ! -s agon-lacking ] || grep -qFx "\"$main\"" agon-lacking; then
            [ -z "$main" ] || echo "error: it is built without NuGet packages and Windows libraries, and without the files that need them:" $(head -n 9 agon-left-out)
            cat agon-log
            exit 1
        fi
        cat agon-lacking >>agon-left-out
        grep -vFxf agon-lacking "$step.rsp" >agon-rest
        mv agon-rest "$step.rsp"
    done
    rm "$step.rsp" "$step.cs"
done
rm -f agon-log agon-lacking agon-left-out
