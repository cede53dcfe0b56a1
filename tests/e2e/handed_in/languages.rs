//! Each language and layout.

use serde_json::json;

use super::*;

/// JavaScript for the first legal column.
const COLUMN: &str = "JSON.parse(readFileSync(0, 'utf8')).valid[0]";

#[test]
#[ignore = "needs Landlock"]
fn a_notebook_plays() {
    let folder = folder();
    let notebook = |cells: &[&str]| {
        let cell = |it: &&str| json!({"cell_type": "code", "source": it.split_inclusive('\n').collect::<Vec<_>>()});
        let prose = json!({"cell_type": "markdown", "source": "My bot"});
        json!({"cells": cells.iter().map(cell).chain([prose]).collect::<Vec<_>>()}).to_string()
    };
    folder.write(
        "ada.ipynb",
        notebook(&["%matplotlib inline\n!ls\nimport board", "%%bash\nls", FIRST]),
    );
    folder.write("board.py", "");
    folder
        .write("bob/final.ipynb", notebook(&[&format!("%%writefile agent.py\n{FIRST}"), "1 / 0"]));
    folder.write("bob/plots.ipynb", notebook(&["import matplotlib"]));
    let agent = "%%writefile submission.py\ndef agent(obs, config):\n    return obs.board.index(0)";
    folder.write("dee.ipynb", notebook(&["import kaggle_environments", agent]));
    assert_play(&folder, &["ada.ipynb", "bob", "dee.ipynb"], "");
    folder.write("cy.ipynb", "{");
    folder.agon("play connect4 cy.ipynb builtin:random").fails(2, "cy.ipynb: it is no notebook");
}

#[test]
#[ignore = "needs Landlock and java"]
fn java_finds_its_resources_in_every_layout() {
    let folder = folder();
    let bot = r#"public class Bot { public static void main(String[] a) throws Exception {
        Bot.class.getResourceAsStream("/book.txt").read();
        var valid = new String(System.in.readAllBytes()).split("valid[^0-9]+")[1];
        System.out.println("{\"column\":" + valid.split("[^0-9]")[0] + "}"); } }"#;
    for (path, text) in [
        ("ide/src/Bot.java", bot),
        ("ide/src/book.txt", "4"),
        ("ide/src/Board.java", "class Board {}"),
        ("ide/referee/Board.java", "class Board { Missing part; }"),
        ("packages/bot/Bot.java", &format!("package bot;\nimport rules.Board;\n{bot}")),
        ("packages/rules/Board.java", "package rules;\npublic class Board {}"),
        ("packages/book.txt", "4"),
        ("gradle/src/main/java/hw/Bot.java", &format!("package hw;\n{bot}")),
        ("gradle/src/main/resources/book.txt", "4"),
        ("gradle/src/test/java/hw/BotTest.java", "import org.junit.Test;"),
        ("gradle/build.gradle", ""),
        ("gradle/gradlew", "#!/bin/sh\nread line"),
        ("gradle/mvnw", "#!/bin/sh\nread line"),
        ("gradle/run.sh", "./gradlew run"),
        ("gradle/gradle/wrapper/gradle-wrapper.jar", ""),
    ] {
        folder.write(path, text);
    }
    assert_play(&folder, &["ide", "packages", "gradle"], "");
}

#[test]
#[ignore = "needs Landlock, c++ and make"]
fn c_plus_plus_plays_in_any_dialect() {
    let folder = folder();
    let bot = r#"#include <concepts>
        #include <cstdio>
        #include <cstring>
        void say(std::integral auto column) { printf("{\"column\": %d}", column); }
        char request[9999];
        int main() { int column; fread(request, 1, 9998, stdin); sscanf(strstr(request, "valid"), "valid\": [%d", &column); say(column); }"#;
    folder.write("ada.cpp", bot);
    // It compiles on Windows, where the limits come with any header.
    folder.write(
        "bob.cpp",
        format!("int most = INT_MAX;\n{}", bot.replace("std::integral auto", "int")),
    );
    folder.write("cy/src/play.cpp", bot);
    folder.write("cy/Makefile", "bin/play: src/play.cpp\n\tc++ -std=c++20 -o $@ $^");
    // Of its two programs, one is for people.
    folder.write("dee/play.cpp", bot);
    folder.write("dee/prompt.cpp", "#include <cstdio>\nint main() { return getchar(); }");
    folder.write("dee/Makefile", "CXXFLAGS = -std=c++20\nall: play prompt");
    assert_play(&folder, &["ada.cpp", "bob.cpp", "cy"], "");
    let line = format!("play connect4 dee=dee builtin:random --max-moves 1 --json {PATIENT}");
    assert_eq!(folder.agon(&line).json()["reason"], "move-limit");
}

#[test]
#[ignore = "needs Landlock, node and esbuild"]
fn typescript_plays() {
    let folder = folder();
    folder.write("ada/src/io.ts", format!("import {{ readFileSync }} from 'fs';\nexport function first(): number {{ return {COLUMN}; }}"));
    folder.write("ada/src/agent.ts", "import { first } from './io.js';\nenum Side { One }\nconst column: number = first() + Side.One;\nconsole.log(JSON.stringify({ column }));");
    folder.write("ada/jest.config.js", "module.exports = {};");
    assert_play(&folder, &["ada", "ada/src/agent.ts"], "");
}

#[test]
#[ignore = "needs Landlock and go"]
fn go_plays() {
    let folder = folder();
    folder.write("ada/go.mod", "module ada\n\ngo 1.18\n");
    folder
        .write("ada/pick/pick.go", "package pick\nfunc First(valid []int) int { return valid[0] }");
    let main = r#"package main
import ("ada/pick"; "encoding/json"; "os")
func main() {
    var request struct{ Valid []int }
    json.NewDecoder(os.Stdin).Decode(&request)
    json.NewEncoder(os.Stdout).Encode(map[string]int{"column": pick.First(request.Valid)})
}"#;
    folder.write("ada/play.go", main);
    assert_play(&folder, &["ada"], "");
}

#[test]
#[ignore = "needs Landlock and the .NET SDK"]
fn c_sharp_plays_with_the_sandbox_and_without() {
    let folder = folder();
    let program = r#"var request = System.Text.Json.JsonDocument.Parse(Console.In.ReadToEnd()).RootElement;
Console.WriteLine($"{{\"column\": {request.GetProperty("valid").EnumerateArray().First()}}}");"#;
    folder.write("ada/ada.sln", "");
    folder.write("ada/Bot/Program.cs", format!("Rules.Load();\n{program}"));
    folder.write("ada/Bot/Bot.csproj", r#"<ProjectReference Include="..\Rules\Rules.csproj" />"#);
    folder.write("ada/Rules/Rules.csproj", "");
    folder.write("ada/Rules/Rules.cs", "public class Rules { public static void Load() {} }");
    folder.write("ada/Gui/Gui.csproj", "");
    folder.write(
        "ada/Gui/Program.cs",
        "class Gui : System.Windows.Forms.Form { static void Main() {} }",
    );
    folder.write("ada/Gui/Board.cs", "class Board : System.Windows.Forms.Panel {}");
    assert_play(&folder, &["ada"], "");
    let line =
        format!("play connect4 ada builtin:random --max-moves 1 --json --sandbox off {PATIENT}");
    assert_eq!(folder.agon(&line).json()["reason"], "move-limit");
}

#[test]
#[ignore = "needs Landlock and the .NET SDK"]
fn a_c_sharp_solution_is_compiled_project_by_project() {
    let folder = folder();
    let new = |items: &str| {
        format!(
            "\u{feff}<Project Sdk='Microsoft.NET.Sdk'>\r\n<ItemGroup>{items}</ItemGroup></Project>"
        )
    };
    let old = r#"<Project xmlns="x"><Compile Include="Rules.cs"/><Compile Include="..\Linked\One.cs"/></Project>"#;
    let talk = r#"class Talk { public static void Answer() {
        var request = System.Text.Json.JsonDocument.Parse(Console.In.ReadToEnd()).RootElement;
        var column = request.GetProperty("valid")[Search.First() + Twin.Zero + Shared.Zero];
        Console.WriteLine($"{{\"column\": {column}}}"); } }"#;
    let bot = r#"<ProjectReference Condition="true" Include="..\ai\AI.csproj"/><Compile Remove="Old\**"/>
        <Import Project="..\Shared\Shared.projitems"/>"#;
    for (path, text) in [
        ("Game.slnx", ""),
        ("Directory.Build.props", "<Project><ImplicitUsings>enable</ImplicitUsings></Project>"),
        ("Play/Play.csproj", &new(bot)),
        ("Play/Program.cs", "Talk.Answer();"),
        ("Play/Talk.cs", talk),
        (
            "Play/Twin.cs",
            "using System.Windows.Forms;\r\nclass Twin { public const int Zero = 0; }",
        ),
        ("Play/Old/Talk.cs", "class Talk { broken }"),
        ("Shared/Shared.projitems", r#"<Compile Include="$(MSBuildThisFileDirectory)Shared.cs"/>"#),
        ("Shared/Shared.cs", "class Shared { public const int Zero = 0; }"),
        (
            "AI/AI.csproj",
            &new(
                "<PackageReference Include='Db'/><ProjectReference Include='../Rules/Rules.csproj'/>",
            ),
        ),
        (
            "AI/Bot.cs",
            "public class Search { public static int First() => Rules.First; static void Main() {} }",
        ),
        ("AI/Twin.cs", "class Twin {}"),
        ("AI/Saves.cs", "using Db; class Saves : Table {}"),
        ("Rules/Rules.csproj", old),
        ("Rules/Rules.cs", "public class Rules { public static int First = One.Value - 1; }"),
        ("Rules/Unlisted.cs", "broken"),
        ("Linked/One.cs", "class One { public const int Value = 1; }"),
        ("Train/Train.csproj", &new("")),
        ("Train/Program.cs", "Console.ReadLine();"),
    ] {
        folder.write(&format!("class/ada/{path}"), text);
    }
    let line = format!(
        "tournament connect4 class builtin:random --rounds 1 --max-moves 2 --openings none {PATIENT}"
    );
    folder.agon(&line).ok();
    let records = folder.records("");
    assert!(
        records.len() == 2 && records.iter().all(|it| it["reason"] == "move-limit"),
        "{records:?}"
    );
}

#[test]
#[ignore = "needs Landlock, and TEST_NEW_RUNTIMES, the bin folder of conda's Node 26 and Python 3.14"]
fn the_newest_node_and_python_play_from_conda() {
    let path = ["TEST_NEW_RUNTIMES", "PATH"].map(|name| std::env::var(name).unwrap()).join(":");
    let folder = folder().with("PATH", path);
    let temp = folder.path("tmp").display().to_string();
    let folder = folder.with("TMPDIR", temp);
    folder.write("package.json", r#"{"type": "module"}"#);
    folder.write("tmp/package.json", r#"{"type": "module"}"#);
    folder.write("ada/bot.js", format!("const {{ readFileSync }} = require('fs');\nprocess.memoryUsage();\nconsole.log(JSON.stringify({{ column: {COLUMN} }}));"));
    let pool = "import multiprocessing\nif __name__ == '__main__':\n    with multiprocessing.Pool(1) as pool: pool.map(abs, [1])";
    folder.write("bob.py", format!("{pool}\n    {}", FIRST.replace('\n', "; ")));
    assert_play(&folder, &["ada", "bob.py"], "");
}
