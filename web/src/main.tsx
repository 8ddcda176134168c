import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import { App } from "./app";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/panes.css";
import "./styles/table.css";
import "./styles/code.css";

render(<App />, document.getElementById("app") ?? document.body);
